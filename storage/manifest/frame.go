package manifest

import (
	"encoding/binary"
	"encoding/json"
	"fmt"

	"github.com/gsqld/gsqld/storage/internal/vfs"
)

const frameHeaderBytes = 8

// encodeFrame returns a bbolt value: a checksum, the length of record as JSON, that JSON, and payload.
func encodeFrame(key []byte, record any, payload ...[]byte) ([]byte, error) {
	text, err := json.Marshal(record)
	if err != nil {
		return nil, err
	}
	value := append(binary.LittleEndian.AppendUint32(make([]byte, 4), uint32(len(text))), text...)
	for _, chunk := range payload {
		value = append(value, chunk...)
	}
	binary.LittleEndian.PutUint32(value, vfs.Checksum(vfs.Checksum(0, key), value[4:]))
	return value, nil
}

// decodeFrame is the inverse of encodeFrame. payload aliases value.
func decodeFrame(key, value []byte, record any) (payload []byte, err error) {
	if len(value) < frameHeaderBytes || binary.LittleEndian.Uint32(value) != vfs.Checksum(vfs.Checksum(0, key), value[4:]) {
		return nil, fmt.Errorf("the record with key %x is missing or fails its checksum", key)
	}
	end := frameHeaderBytes + binary.LittleEndian.Uint32(value[4:])
	return value[end:], json.Unmarshal(value[frameHeaderBytes:end], record)
}
