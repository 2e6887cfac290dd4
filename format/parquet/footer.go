package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/deprecated"
	wire "github.com/parquet-go/parquet-go/encoding/thrift"
	thrift "github.com/parquet-go/parquet-go/format"

	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/format/internal/formaterr"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// fileFooter has the fields of FileMetaData that the reader uses. It leaves out the statistics, which
// are most of a footer.
type fileFooter struct {
	Schema    []schemaElement    `thrift:"2,required"`
	RowCount  int64              `thrift:"3,required"`
	RowGroups []rowGroupMetadata `thrift:"4,required"`
	KeyValues []thrift.KeyValue  `thrift:"5"`
}

// schemaElement differs from the library's in that an unknown logical type is distinct from none.
type schemaElement struct {
	Type          wire.Null[thrift.Type]              `thrift:"1"`
	TypeLength    int32                               `thrift:"2"`
	Repetition    thrift.FieldRepetitionType          `thrift:"3"`
	Name          string                              `thrift:"4,required"`
	ChildCount    int32                               `thrift:"5"`
	ConvertedType wire.Null[deprecated.ConvertedType] `thrift:"6"`
	Scale         int32                               `thrift:"7"`
	Precision     int32                               `thrift:"8"`
	LogicalType   wire.Null[thrift.LogicalType]       `thrift:"10"`
}

type rowGroupMetadata struct {
	Chunks   []columnChunk `thrift:"1,required"`
	RowCount int64         `thrift:"3,required"`
}

type columnChunk struct {
	FilePath   string              `thrift:"1"`
	Metadata   chunkMetadata       `thrift:"3"`
	Encryption wire.Null[struct{}] `thrift:"8"`
}

type chunkMetadata struct {
	Type                 thrift.Type             `thrift:"1,required"`
	Codec                thrift.CompressionCodec `thrift:"4,required"`
	CompressedSize       int64                   `thrift:"7,required"`
	DataPageOffset       int64                   `thrift:"9,required"`
	DictionaryPageOffset int64                   `thrift:"11"`
}

// readFooter reads and validates the footer of f, and charges its memory to reservation.
func readFooter(f *files.File, reservation *buffer.Reservation) (*fileFooter, error) {
	const encryptedMagic = "PARE"
	var trailer [8]byte
	end := f.Info.Size() - int64(len(trailer))
	if end < int64(len(fileMagic)) {
		return nil, fmt.Errorf("it has only %d bytes", f.Info.Size())
	}
	if _, err := f.ReadAt(trailer[:], end); err != nil {
		return nil, err
	}
	size := int64(binary.LittleEndian.Uint32(trailer[:]))
	switch magic := string(trailer[4:]); {
	case magic == encryptedMagic:
		return nil, sqlerr.Unsupported(`encrypted Parquet file "%s"`, f.Path)
	case magic != fileMagic:
		return nil, fmt.Errorf("it ends in %q instead of %q", magic, fileMagic)
	case size > end:
		return nil, fmt.Errorf("its footer declares %d bytes, but the file has %d", size, f.Info.Size())
	}
	if err := reservation.Grow(size); err != nil {
		return nil, err
	}
	data, footer := make([]byte, size), new(fileFooter)
	if _, err := f.ReadAt(data, end-size); err != nil {
		return nil, err
	}
	if _, err := decodeThrift(data, footer, reservation.Grow); err != nil {
		return nil, fmt.Errorf("its footer cannot be decoded: %w", err)
	}
	return footer, footer.checkRowCounts()
}

func (f *fileFooter) checkRowCounts() error {
	remaining := f.RowCount
	for i, group := range f.RowGroups {
		if group.RowCount < 0 || group.RowCount > remaining {
			return fmt.Errorf("row group %d declares %d rows, but its footer leaves %d", i+1, group.RowCount, remaining)
		}
		remaining -= group.RowCount
	}
	if remaining != 0 {
		return fmt.Errorf("its footer declares %d rows, but its row groups have %d", f.RowCount, f.RowCount-remaining)
	}
	return nil
}

// wrapCorruption reports an error without a SQLSTATE as corruption of the file at path.
func wrapCorruption(path string, err error) *sqlerr.Error {
	if known, ok := errors.AsType[*sqlerr.Error](err); ok {
		return known
	}
	return formaterr.NewBadFormat(`"%s" is corrupt or not a Parquet file: %s`, path, sqlerr.Excerpt(err.Error()))
}
