package parquet

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/rle"
	wire "github.com/parquet-go/parquet-go/encoding/thrift"
	thrift "github.com/parquet-go/parquet-go/format"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	arrowcodec "github.com/gsqld/gsqld/format/arrow"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

const (
	fileMagic       = "PAR1"
	targetPageBytes = 1 << 20
	// A row group ends at either limit.
	maxGroupRows, maxGroupBytes = 1 << 17, 64 << 20
	// minGroupBytes is the size from which a row group also ends when the budget has no spare room.
	minGroupBytes = 4 << 20
	// chunkMetadataBytes bounds the memory that a column chunk's entry in the footer takes.
	chunkMetadataBytes = 1 << 10
)

// Writer writes plain pages, compressed with Zstandard. It holds one row group at a time.
type Writer struct {
	send    func([]byte) error
	columns []chunkWriter
	footer  thrift.FileMetaData
	// offset counts the bytes sent. Rows and bytes measure the open row group.
	offset, rows, bytes int64
	// reservation holds the footer, and groupReservedBytes for the open row group.
	reservation        *buffer.Reservation
	groupReservedBytes int64
}

// chunkWriter buffers one column of a row group.
type chunkWriter struct {
	encoder
	// levels and values are the open page, and pages are the finished ones.
	levels, values, pages []byte
	uncompressedBytes     int64
	statistics            chunkStatistics
}

func NewWriter(fields []column.Field, reservation *buffer.Reservation, send func([]byte) error) (*Writer, error) {
	root := thrift.SchemaElement{Name: "schema", NumChildren: newOptional(int32(len(fields)))}
	w := &Writer{send: send, reservation: reservation}
	w.footer = thrift.FileMetaData{Version: 1, CreatedBy: "gsqld", Schema: []thrift.SchemaElement{root}}
	for _, f := range fields {
		encoder := newEncoder(f.Type)
		if encoder.append == nil {
			return nil, sqlerr.Unsupported(`writing column "%s" of type %s to Parquet`, f.Name, f.Type).WithHint("Cast it to text.")
		}
		encoder.element.Name, encoder.element.RepetitionType = f.Name, newOptional(thrift.Optional)
		w.columns, w.footer.Schema = append(w.columns, chunkWriter{encoder: encoder}), append(w.footer.Schema, encoder.element)
		w.footer.ColumnOrders = append(w.footer.ColumnOrders, thrift.ColumnOrder{Value: &thrift.TypeDefinedOrder{}})
	}
	// Polars cannot open a file that has an INTERVAL unless an Arrow schema gives that column another type.
	if slices.ContainsFunc(fields, func(f column.Field) bool { return f.Type.ID == column.Interval }) {
		message, err := arrowcodec.EncodeTypeHints(fields)
		if err != nil {
			return nil, err
		}
		w.footer.KeyValueMetadata = []thrift.KeyValue{{Key: arrowSchemaKey, Value: base64.StdEncoding.EncodeToString(message)}}
	}
	return w, nil
}

func (w *Writer) Write(batch *column.Batch) error {
	size := batch.Bytes()
	if half := batch.Rows / 2; size > minGroupBytes && half > 0 {
		if err := w.Write(batch.Slice(0, half)); err != nil {
			return err
		}
		return w.Write(batch.Slice(half, batch.Rows))
	}
	if err := w.reserveGroupBytes(2 * size); err != nil { // A buffer that grows is copied.
		return err
	}
	for i, v := range batch.Columns {
		if err := w.columns[i].appendVector(v); err != nil {
			return sqlerr.From(err).WithWhere("column %s", w.columns[i].element.Name)
		}
	}
	if w.rows, w.bytes = w.rows+int64(batch.Rows), w.bytes+size; w.rows < maxGroupRows && w.bytes < maxGroupBytes {
		return nil
	}
	return w.flushRowGroup()
}

// reserveGroupBytes reserves bytes for more rows. It may end the open row group to make room.
func (w *Writer) reserveGroupBytes(bytes int64) error {
	if !w.reservation.TryGrowOptional(bytes) {
		if w.bytes >= minGroupBytes {
			if err := w.flushRowGroup(); err != nil {
				return err
			}
		}
		if err := w.reservation.Grow(bytes); err != nil {
			return err
		}
	}
	w.groupReservedBytes += bytes
	return nil
}

func (w *Writer) Close() error {
	if err := w.flushRowGroup(); err != nil {
		return err
	}
	footer, err := wire.Marshal(new(wire.CompactProtocol), &w.footer)
	if err != nil {
		return err
	}
	return w.writeBytes(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), fileMagic...))
}

func (w *Writer) writeBytes(data []byte) error {
	w.offset += int64(len(data))
	return w.send(data)
}

func (w *Writer) flushRowGroup() error {
	if w.offset == 0 {
		if err := w.writeBytes([]byte(fileMagic)); err != nil {
			return err
		}
	}
	if w.rows == 0 {
		return nil
	}
	group := thrift.RowGroup{NumRows: w.rows, Ordinal: int16(len(w.footer.RowGroups))}
	for i := range w.columns {
		c := &w.columns[i]
		if err := c.flushPage(); err != nil {
			return err
		}
		statistics, err := c.statistics.encodeStatistics(&c.encoder)
		if err != nil {
			return err
		}
		group.TotalByteSize += c.uncompressedBytes
		group.Columns = append(group.Columns, thrift.ColumnChunk{MetaData: thrift.ColumnMetaData{
			Type: c.element.Type.V, Encoding: []thrift.Encoding{thrift.Plain, thrift.RLE}, PathInSchema: []string{c.element.Name},
			Codec: thrift.Zstd, NumValues: w.rows, DataPageOffset: w.offset, Statistics: statistics,
			TotalUncompressedSize: c.uncompressedBytes, TotalCompressedSize: int64(len(c.pages)),
		}})
		if err := w.writeBytes(c.pages); err != nil {
			return err
		}
		*c = chunkWriter{encoder: c.encoder}
	}
	w.footer.RowGroups, w.footer.NumRows = append(w.footer.RowGroups, group), w.footer.NumRows+w.rows
	w.reservation.Shrink(w.groupReservedBytes)
	w.rows, w.bytes, w.groupReservedBytes = 0, 0, 0
	return w.reservation.Grow(int64(len(w.columns)) * chunkMetadataBytes)
}

func (c *chunkWriter) appendVector(v *column.Vector) (err error) {
	c.statistics.addValues(v)
	for row := 0; row < v.Len() && err == nil; row++ {
		if c.levels = append(c.levels, byte(column.BoolInt(!v.IsNull(row)))); !v.IsNull(row) {
			c.values, err = c.append(c.values, v, row)
		}
		if err == nil && len(c.values) >= targetPageBytes {
			err = c.flushPage()
		}
	}
	return err
}

func (c *chunkWriter) flushPage() error {
	if len(c.levels) == 0 {
		return nil
	}
	levels, err := (&rle.Encoding{BitWidth: 1}).EncodeLevels(nil, c.levels)
	if err != nil {
		return err
	}
	if c.element.Type.V == thrift.Boolean {
		c.values = packBits(c.values)
	}
	plain := append(append(binary.LittleEndian.AppendUint32(nil, uint32(len(levels))), levels...), c.values...)
	compressed, err := parquet.Zstd.Encode(nil, plain)
	if err != nil {
		return err
	}
	header, err := wire.Marshal(new(wire.CompactProtocol), &thrift.PageHeader{
		Type: thrift.DataPage, UncompressedPageSize: int32(len(plain)), CompressedPageSize: int32(len(compressed)),
		CRC: int32(crc32.ChecksumIEEE(compressed)),
		DataPageHeader: newOptional(thrift.DataPageHeader{
			NumValues: int32(len(c.levels)), Encoding: thrift.Plain, DefinitionLevelEncoding: thrift.RLE, RepetitionLevelEncoding: thrift.RLE,
			Statistics: thrift.Statistics{NullCount: int64(bytes.Count(c.levels, []byte{0}))},
		}),
	})
	c.pages, c.uncompressedBytes = append(append(c.pages, header...), compressed...), c.uncompressedBytes+int64(len(header)+len(plain))
	c.levels, c.values = c.levels[:0], c.values[:0]
	return err
}

func newOptional[T any](value T) wire.Null[T] { return wire.Null[T]{V: value, Valid: true} }

func packBits(bits []byte) []byte {
	packed := make([]byte, (len(bits)+7)/8)
	for i, bit := range bits {
		packed[i/8] |= bit << (i % 8)
	}
	return packed
}
