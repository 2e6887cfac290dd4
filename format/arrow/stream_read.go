package arrow

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	arrowmemory "github.com/apache/arrow-go/v18/arrow/memory"
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// arrow-go trusts every length in a stream, and a failed allocation would terminate the server. This file
// therefore frames the messages, validates the schema, and provides the library's allocator.

const (
	maxMetadataBytes = 4 << 20
	maxFields        = 1600
	maxKeyValues     = 256
	maxDepth         = 32
	// maxNestedFields counts the fields and their metadata entries at all depths.
	maxNestedFields = 1 << 16
	// maxMetadataStringBytes bounds the strings that the library copies from a message. Tables may share
	// a string, so the size of the message does not.
	maxMetadataStringBytes = 2 * maxMetadataBytes
)

// The vtable slots of the flatbuffer fields that are validated, and the message header types.
const (
	messageHeaderType, messageHeader, messageBodyLength = 6, 8, 10
	schemaFields, schemaKeyValues                       = 6, 8
	fieldDictionary, fieldChildren, fieldKeyValues      = 12, 14, 16

	dictionaryBatch, batchBuffers, batchViewBuffers = 6, 8, 12

	messageKeyValues, entryKey, entryValue            = 12, 4, 6
	batchCompression, compressionCodec                = 10, 4
	dictionaryID, dictionaryIsDelta, schemaEndianness = 4, 8, 4

	headerIsSchema, headerIsDictionary, headerIsBatch = 1, 2, 3
	// lastKnownCodec is Zstandard.
	lastKnownCodec = 1
)

// messageReader is an ipc.MessageReader of a stream in a file, or in memory that it never writes to.
// It is also the reader's allocator.
type messageReader struct {
	buffered []byte
	// file, if set, has the data after buffered. In an IPC file, a footer follows the stream.
	file      *bufio.Reader
	rewind    func() (*bufio.Reader, error)
	hasFooter bool
	fileEnded bool
	// dictionaries are those of an IPC file that have been preloaded, and not yet passed to the library.
	dictionaries                        []*ipc.Message
	hasDictionaries, dictionariesLoaded bool

	reservation *buffer.Reservation
	// bufferBytes is the part of reservation for buffered, and dictionaryBytes that of each dictionary ID.
	bufferBytes     int64
	dictionaryBytes map[int64]int64
	// bodyBytes is the size of all bodies so far.
	bodyBytes int64
	// metadataStringBytes counts toward maxMetadataStringBytes for the current message.
	metadataStringBytes int
	// failure keeps the original error, because the library converts a recovered panic to a string.
	failure error
}

type streamReader struct {
	*ipc.Reader
	*messageReader
}

func (r streamReader) Release() { r.Reader.Release() }

func openStream(stream string, reservation *buffer.Reservation) (streamReader, error) {
	m := &messageReader{buffered: unsafe.Slice(unsafe.StringData(stream), len(stream)), reservation: reservation}
	return m.open()
}

func (m *messageReader) open() (streamReader, error) {
	reader, err := ipc.NewReaderFromMessageReader(m, ipc.WithAllocator(m))
	return streamReader{reader, m}, m.wrapError(err)
}

// readRecords calls visit for each record batch of stream. The batch is valid during the call.
func readRecords(stream string, budget *buffer.Budget, visit func(arrow.RecordBatch) error) error {
	reservation := budget.NewReservation()
	defer reservation.Release()
	reader, err := openStream(stream, reservation)
	if err != nil {
		return err
	}
	defer reader.Release()
	for reader.Next() {
		if err := visit(reader.RecordBatch()); err != nil {
			return err
		}
	}
	return reader.wrapError(reader.Err())
}

func newArrayReader(data arrow.ArrayData) *arrayReader {
	a := &arrayReader{rows: int64(data.Len()), hasNulls: data.NullN() != 0 && data.DataType().ID() != arrow.NULL}
	for _, buffer := range data.Buffers() {
		var content []byte
		if buffer != nil {
			content = buffer.Bytes()
		}
		a.buffers = append(a.buffers, io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))))
	}
	if data.DataType().ID() == arrow.DICTIONARY {
		a.dictionary = newArrayReader(data.Dictionary())
	}
	return a
}

func (m *messageReader) wrapError(err error) error {
	if m.failure != nil || err == nil {
		return m.failure
	}
	return newMalformedError("%v", err)
}

func (m *messageReader) Retain()  {}
func (m *messageReader) Release() {}

// readMessage fails only with io.EOF. It panics on corrupt data, as the library does, and the library recovers.
func (m *messageReader) readMessage() (*ipc.Message, error) {
	if !m.hasFooter && m.atEnd() || m.hasFooter && m.atFooter() {
		return nil, io.EOF
	}
	length := binary.LittleEndian.Uint32(m.readBytes(4))
	if length == math.MaxUint32 { // The marker that all but the oldest streams have.
		length = binary.LittleEndian.Uint32(m.readBytes(4))
	}
	switch {
	case length == 0 && !m.atEnd() && (!m.hasFooter || !m.atFooter()):
		m.fail(newMalformedError("data follows the end of the stream"))
	case length == 0:
		return nil, io.EOF
	case length > maxMetadataBytes:
		m.fail(newMalformedError("a message declares %d bytes of metadata, so this is not an IPC stream", length))
	}
	metadata := m.readBytes(int64(length))
	message := flatbuffers.Table{Bytes: metadata, Pos: flatbuffers.GetUOffsetT(metadata)}
	m.metadataStringBytes = 0
	m.checkKeyValues(message, messageKeyValues)
	header, headerType := getChildTable(message, messageHeader), message.GetByteSlot(messageHeaderType, 0)
	switch headerType {
	case headerIsSchema:
		m.checkSchema(header)
	case headerIsDictionary:
		m.checkBatch(getChildTable(header, dictionaryBatch))
	case headerIsBatch:
		m.checkBatch(header)
	default:
		m.fail(sqlerr.Unsupported("Arrow message type %d", headerType))
	}
	body := m.readBytes(message.GetInt64Slot(messageBodyLength, 0))
	if m.bodyBytes += int64(len(body)); headerType == headerIsDictionary {
		m.reserveDictionary(header, int64(len(body)))
	}
	return ipc.NewMessage(arrowmemory.NewBufferBytes(metadata), arrowmemory.NewBufferBytes(body)), nil
}

func (m *messageReader) fail(err error) {
	m.failure = err
	panic(err)
}

func (m *messageReader) reserve(bytes int64) {
	if err := m.reservation.Grow(bytes); err != nil {
		m.fail(err)
	}
}

func (m *messageReader) readBytes(bytes int64) (taken []byte) {
	if m.fillBuffer(bytes); bytes < 0 || bytes > int64(len(m.buffered)) {
		m.fail(newMalformedError("a message declares %d bytes, but the stream has %d left", bytes, len(m.buffered)))
	}
	taken, m.buffered = m.buffered[:bytes:bytes], m.buffered[bytes:]
	return taken
}

func (m *messageReader) checkSchema(schema flatbuffers.Table) {
	if schema.GetInt16Slot(schemaEndianness, 0) != 0 {
		m.fail(sqlerr.Unsupported("big-endian Arrow data"))
	}
	if getVectorLength(schema, schemaFields) > maxFields {
		m.fail(sqlerr.New(sqlerr.TooManyColumns, "an Arrow schema can have at most %d columns", maxFields))
	}
	remainingCount := maxNestedFields
	m.checkFields(schema, schemaFields, schemaKeyValues, 0, &remainingCount)
}

// checkFields checks the schema or a field, and all below it. Fields may share their children, so
// the size of the metadata does not bound their number.
func (m *messageReader) checkFields(parent flatbuffers.Table, children, keyValues flatbuffers.VOffsetT, depth int, remainingCount *int) {
	count := getVectorLength(parent, children)
	m.checkKeyValues(parent, keyValues)
	if *remainingCount -= count + getVectorLength(parent, keyValues); *remainingCount < 0 || depth > maxDepth {
		m.fail(sqlerr.New(sqlerr.ProgramLimitExceeded, "the Arrow schema is too large, or nested more than %d deep", maxDepth))
	}
	for i := range count {
		field := getVectorTable(parent, children, i)
		m.checkType(field)
		if m.file == nil && getVectorLength(field, fieldChildren) > 0 { // Only a file's reader may leave columns out.
			m.fail(sqlerr.Unsupported("a nested Arrow type").WithWhere("column %d", i+1))
		}
		m.hasDictionaries = m.hasDictionaries || field.Offset(fieldDictionary) != 0
		m.checkFields(field, fieldChildren, fieldKeyValues, depth+1, remainingCount)
	}
}

func (m *messageReader) checkKeyValues(parent flatbuffers.Table, slot flatbuffers.VOffsetT) {
	count := getVectorLength(parent, slot)
	if count > maxKeyValues {
		m.fail(sqlerr.New(sqlerr.ProgramLimitExceeded, "Arrow metadata declares %d entries, more than the limit of %d", count, maxKeyValues))
	}
	for i := range count {
		entry := getVectorTable(parent, slot, i)
		m.countString(entry, entryKey)
		m.countString(entry, entryValue)
	}
}

func (m *messageReader) countString(table flatbuffers.Table, slot flatbuffers.VOffsetT) {
	if m.metadataStringBytes += len(getString(table, slot)); m.metadataStringBytes > maxMetadataStringBytes {
		m.fail(sqlerr.New(sqlerr.ProgramLimitExceeded, "the names and metadata of an Arrow message exceed %d bytes", maxMetadataStringBytes))
	}
}

// checkType rejects the types for which the library fails the whole schema.
func (m *messageReader) checkType(field flatbuffers.Table) {
	m.countString(field, fieldName)
	name := sqlerr.Excerpt(getString(field, fieldName))
	switch tag := field.GetByteSlot(fieldTypeTag, 0); {
	case tag > lastKnownType:
		m.fail(sqlerr.Unsupported(`Arrow column "%s" of type number %d`, name, tag))
	case tag == typeTimestamp:
		m.countString(getChildTable(field, fieldType), timestampZone)
	case tag == typeInt:
		parameters := getChildTable(field, fieldType)
		if bitWidth := parameters.GetInt32Slot(intBitWidth, 0); bitWidth > 64 {
			m.fail(sqlerr.Unsupported(`Arrow column "%s" of %d-bit integers`, name, bitWidth))
		}
	}
}

func (m *messageReader) checkBatch(batch flatbuffers.Table) {
	if batch.Offset(batchCompression) != 0 {
		compression := getChildTable(batch, batchCompression)
		if codec := compression.GetByteSlot(compressionCodec, 0); codec > lastKnownCodec {
			m.fail(sqlerr.Unsupported("Arrow compression codec %d", codec))
		}
	}
	for i := range getVectorLength(batch, batchViewBuffers) {
		position := batch.Vector(flatbuffers.UOffsetT(batch.Offset(batchViewBuffers))) + flatbuffers.UOffsetT(i*flatbuffers.SizeInt64)
		if batch.GetUint64(position) > uint64(min(getVectorLength(batch, batchBuffers), len(batch.Bytes))) {
			m.fail(newMalformedError("a view column declares %d data buffers, but the batch has %d buffers", batch.GetUint64(position), getVectorLength(batch, batchBuffers)))
		}
	}
}

func getChildTable(parent flatbuffers.Table, slot flatbuffers.VOffsetT) (table flatbuffers.Table) {
	parent.Union(&table, flatbuffers.UOffsetT(parent.Offset(slot)))
	return table
}

func getVectorLength(table flatbuffers.Table, slot flatbuffers.VOffsetT) int {
	if offset := table.Offset(slot); offset != 0 {
		return table.VectorLen(flatbuffers.UOffsetT(offset))
	}
	return 0
}

// These bound a buffer even if there is no budget. No codec expands its input more than Zstandard.
const maxBufferBytes, maxExpansion = 4 << 30, 1 << 15

func (m *messageReader) Allocate(size int) []byte {
	if size < 0 || int64(size) > min(maxBufferBytes, (m.bodyBytes+1)*maxExpansion) {
		m.fail(newMalformedError("a buffer declares %d bytes", size))
	}
	m.reserve(int64(size))
	return make([]byte, size)
}

func (m *messageReader) Reallocate(size int, old []byte) []byte {
	defer m.Free(old)
	grown := m.Allocate(size)
	copy(grown, old)
	return grown
}

func (m *messageReader) Free(buffer []byte) { m.reservation.Shrink(int64(len(buffer))) }
