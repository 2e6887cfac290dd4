package parquet

import (
	"fmt"

	wire "github.com/parquet-go/parquet-go/encoding/thrift"
)

// maxThriftDepth bounds the nesting of Parquet metadata. The specified structs nest fewer than 10 levels.
const maxThriftDepth = 32

// thriftScanner validates a Thrift struct without allocating. It runs before the library's decoder, which
// recurses without a limit into unknown fields, and allocates for each list element.
type thriftScanner struct {
	wire.BytesReader
	// elementCount counts the structs that are elements of lists.
	elementCount int64
}

// decodeThrift decodes the struct at the start of data into target, whose strings may alias data, and
// returns its encoded size. It first calls reserve, if not nil, with a bound on the decoded size.
func decodeThrift(data []byte, target any, reserve func(bytes int64) error) (size int, err error) {
	const maxElementBytes = 256 // the largest element struct, and the spare capacity of its slice
	protocol := new(wire.CompactProtocol)
	scanner := thriftScanner{BytesReader: protocol.NewReaderFromBytes(data)}
	if err := scanner.skipValue(wire.STRUCT, 0); err != nil {
		return 0, err
	}
	if reserve != nil {
		if err := reserve(scanner.elementCount * maxElementBytes); err != nil {
			return 0, err
		}
	}
	return scanner.BytesRead(), wire.NewDecoder(protocol.NewReaderFromBytes(data)).Decode(target)
}

func (s *thriftScanner) skipValue(valueType wire.Type, depth int) (err error) {
	if depth > maxThriftDepth {
		return fmt.Errorf("the metadata is nested more than %d levels deep", maxThriftDepth)
	}
	switch valueType {
	case wire.TRUE, wire.FALSE, wire.I8:
		_, err = s.ReadInt8()
	case wire.I16, wire.I32, wire.I64:
		_, err = s.ReadInt64()
	case wire.DOUBLE:
		_, err = s.ReadFloat64()
	case wire.BINARY:
		_, err = s.ReadBytes()
	case wire.LIST, wire.SET:
		err = s.skipList(depth)
	case wire.STRUCT:
		err = s.skipStruct(depth)
	default:
		err = fmt.Errorf("the metadata has a value of Thrift type %d, which Parquet does not use", valueType)
	}
	return err
}

func (s *thriftScanner) skipList(depth int) error {
	list, err := s.ReadList()
	if list.Type == wire.STRUCT {
		s.elementCount += int64(list.Size)
	}
	for i := int32(0); i < list.Size && err == nil; i++ {
		err = s.skipValue(list.Type, depth+1)
	}
	return err
}

func (s *thriftScanner) skipStruct(depth int) error {
	for {
		field, err := s.ReadField()
		if err != nil || field.Type == wire.STOP {
			return err
		}
		if field.Type == wire.TRUE || field.Type == wire.FALSE { // The value is in the field header.
			continue
		}
		if err := s.skipValue(field.Type, depth+1); err != nil {
			return err
		}
	}
}
