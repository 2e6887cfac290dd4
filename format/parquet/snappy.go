package parquet

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
)

// snappyWindowBytes is the farthest back reference that snappyReader resolves. The reference
// implementation's reach 64 KiB.
const snappyWindowBytes = 1 << 20

// snappyReader decompresses one raw Snappy block incrementally. The libraries need all of it in memory.
type snappyReader struct {
	in *bufio.Reader
	// history ends with the latest output, of which history[readOffset:] has not been read.
	history    []byte
	readOffset int
	// literalBytes is what remains of the current literal, and discardedBytes precede history.
	literalBytes, discardedBytes int
}

func newSnappyReader(in *bufio.Reader) (*snappyReader, error) {
	_, err := binary.ReadUvarint(in) // the uncompressed size
	return &snappyReader{in: in, history: make([]byte, 0, 4*snappyWindowBytes)}, err
}

func (r *snappyReader) Read(p []byte) (int, error) {
	if r.readOffset == len(r.history) {
		if excess := len(r.history) - snappyWindowBytes; excess > snappyWindowBytes {
			r.history = append(r.history[:0], r.history[excess:]...)
			r.readOffset, r.discardedBytes = len(r.history), r.discardedBytes+excess
		}
		if err := r.decodeElement(); err != nil {
			return 0, err
		}
	}
	count := copy(p, r.history[r.readOffset:])
	r.readOffset += count
	return count, nil
}

// decodeElement appends a back reference, or a part of a literal, to r.history.
func (r *snappyReader) decodeElement() error {
	if r.literalBytes > 0 {
		start, count := len(r.history), min(r.literalBytes, snappyWindowBytes)
		r.history, r.literalBytes = r.history[:start+count], r.literalBytes-count
		_, err := io.ReadFull(r.in, r.history[start:])
		return err
	}
	tag, err := r.in.ReadByte()
	if err != nil {
		return err
	}
	length, offset := int(tag>>2), 0
	switch kind := int(tag & 3); kind {
	case 0:
		if length >= 60 {
			length, err = r.readInteger(length - 59)
		}
		r.literalBytes = length + 1
		return err
	case 1:
		offset, err = r.readInteger(1)
		length, offset = length&7+4, offset|int(tag>>5)<<8
	default:
		offset, err = r.readInteger(2 * (kind - 1))
		length++
	}
	switch {
	case err != nil:
		return err
	case offset == 0 || offset > r.discardedBytes+len(r.history):
		return fmt.Errorf("the page's SNAPPY data has the invalid offset %d", offset)
	case offset > len(r.history):
		return newStreamingError("its SNAPPY data refers back by %d bytes", offset)
	}
	for start, end := len(r.history)-offset, len(r.history)+length; len(r.history) < end; { // It may overlap its source.
		r.history = append(r.history, r.history[start:min(len(r.history), start+end-len(r.history))]...)
	}
	return nil
}

func (r *snappyReader) readInteger(size int) (value int, err error) {
	for i := 0; i < size && err == nil; i++ {
		var next byte
		next, err = r.in.ReadByte()
		value |= int(next) << (8 * i)
	}
	return value, err
}
