package arrow

import (
	"encoding/binary"

	"github.com/gsqld/gsqld/column"
)

// stringView is an element of a view array. A short string is inline, and a long one is in a data buffer.
type stringView struct {
	size int32
	data [12]byte
}

func decodeViews(a *arrayReader, from int64, out *column.Vector) error {
	views, err := readElements[stringView](a, Values, from, int64(out.Len()))
	var size int64
	for i := range views {
		if !out.IsNull(i) {
			size += int64(uint32(views[i].size))
		}
	}
	if err == nil {
		err = a.memory.reserveStrings(size, out.Len())
	}
	for i := 0; i < len(views) && err == nil; i++ {
		if out.IsNull(i) {
			continue
		}
		if out.Strings[i], err = views[i].readString(a); err == nil && out.Type.ID == column.Text {
			err = checkText(out.Strings[i])
		}
	}
	return err
}

func (v *stringView) readString(a *arrayReader) (string, error) {
	if size := uint32(v.size); size <= uint32(len(v.data)) {
		return string(v.data[:size]), nil
	}
	buffer, offset := binary.LittleEndian.Uint32(v.data[4:]), binary.LittleEndian.Uint32(v.data[8:])
	data, err := readElements[byte](a, Bytes+int(buffer), int64(offset), int64(uint32(v.size)))
	return aliasString(data), err
}
