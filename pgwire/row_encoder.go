package pgwire

import (
	"encoding/binary"
	"sync"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

const (
	// maxRowBytes keeps a DataRow's length within its 32 bits.
	maxRowBytes = 1 << 30
	// A GPU produces rows faster than one core encodes them, so a large batch is split into chunks of
	// chunkRows, of which maxPendingChunks are encoded concurrently.
	chunkRows, maxPendingChunks = column.BatchRows, 4
	// maxChunkBytes limits a chunk's buffer. Its remaining rows are encoded when the chunk is sent.
	maxChunkBytes = 4 * flushBytes
)

// rowEncoder appends a batch's DataRow messages directly to a buffer; pgproto3 would copy each value.
type rowEncoder struct {
	batch  *column.Batch
	binary []bool
	zone   *time.Location
}

// rowChunk is a range of a batch's rows. Those before next are in encoded, and [next, end) remain.
type rowChunk struct {
	encoded   []byte
	next, end int
	err       error
	ready     sync.WaitGroup
}

func (r *resultWriter) Rows(batch *column.Batch) error {
	f := rowEncoder{batch, r.binary, r.session.Zone()}
	if batch.Rows <= chunkRows {
		return f.sendRows(&r.out, 0, batch.Rows)
	}
	var ring [maxPendingChunks]rowChunk
	for i := range ring {
		defer ring[i].ready.Wait()
		f.startChunk(&ring[i], i*chunkRows)
	}
	for i := 0; i*chunkRows < batch.Rows; i++ {
		p := &ring[i%maxPendingChunks]
		if p.ready.Wait(); p.err != nil {
			return p.err
		}
		r.out.buffer = append(r.out.buffer, p.encoded...)
		next, end := p.next, p.end
		f.startChunk(p, (i+maxPendingChunks)*chunkRows)
		if err := f.sendRows(&r.out, next, end); err != nil {
			return err
		}
	}
	return nil
}

func (f rowEncoder) startChunk(p *rowChunk, from int) {
	if p.end = min(from+chunkRows, f.batch.Rows); from < p.end {
		p.ready.Go(func() {
			defer sqlerr.Recover(&p.err)
			sqlerr.TrapFaults()
			p.encoded, p.next, p.err = f.appendRows(p.encoded[:0], from, p.end, maxChunkBytes)
		})
	}
}

func (f rowEncoder) sendRows(out *messageBuffer, from, to int) (err error) {
	for err = out.flushIfFull(); from < to && err == nil; {
		if out.buffer, from, err = f.appendRows(out.buffer, from, to, flushBytes); err == nil {
			err = out.flushIfFull()
		}
	}
	return err
}

// appendRows encodes rows from row to end until buffer reaches limitBytes. It returns the index of the first
// row not encoded.
func (f rowEncoder) appendRows(buffer []byte, row, end, limitBytes int) ([]byte, int, error) {
	for ; row < end && len(buffer) < limitBytes; row++ {
		start := len(buffer)
		buffer = binary.BigEndian.AppendUint16(append(buffer, 'D', 0, 0, 0, 0), uint16(len(f.batch.Columns)))
		for i, vector := range f.batch.Columns {
			offset := len(buffer)
			buffer = append(buffer, 0xff, 0xff, 0xff, 0xff) // The length of NULL.
			switch {
			case vector.IsNull(row):
				continue
			case f.binary != nil && f.binary[i]:
				buffer = pgcodec.AppendBinary(buffer, vector.Value(row))
			default:
				buffer = pgcodec.AppendVectorText(buffer, vector, row, f.zone)
			}
			putLength(buffer, offset, 0)
			if len(buffer)-start > maxRowBytes {
				return buffer[:start], row, sqlerr.New(sqlerr.ProgramLimitExceeded, "a row of more than 1 GiB cannot be sent")
			}
		}
		putLength(buffer, start+1, 4)
	}
	return buffer, row, nil
}
