package arrow

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// An IPC file consists of fileMagic, a stream, and a footer that only indexes the stream.
const fileMagic = "ARROW1\x00\x00"

// continuationMarker starts each message.
const continuationMarker = "\xff\xff\xff\xff"

// fileReader reads an IPC file or stream, one record batch at a time.
type fileReader struct {
	*importer
	// unsupportedErrors has for each column the reason that it cannot be read, or nil.
	unsupportedErrors []error
	stream            streamReader
}

// withFileReader calls use with a reader that has read the schema of f.
func withFileReader(f *files.File, use func(*fileReader) error) (err error) {
	budget, rewind := f.Reservation.Budget(), func() (*bufio.Reader, error) { return files.OpenDecompressed(f) }
	m := &messageReader{rewind: rewind, reservation: budget.NewReservation(), dictionaryBytes: map[int64]int64{}}
	defer m.reservation.Release()
	defer func() {
		if err != nil && sqlerr.From(err).Where == "" {
			err = sqlerr.From(err).WithWhere(`file "%s"`, f.Path)
		}
	}()
	if err := m.startFile(); err != nil {
		return err
	}
	stream, err := m.open()
	if err != nil {
		return err
	}
	defer stream.Release()
	im, unsupportedErrors, err := newFileImporter(stream.Schema(), budget)
	if err != nil {
		return err
	}
	return use(&fileReader{im, unsupportedErrors, stream})
}

func (m *messageReader) startFile() (err error) {
	if m.file, err = m.rewind(); err != nil {
		return err
	}
	if m.buffered, m.fileEnded = nil, false; skipPrefix(m.file, "FEA1") {
		return sqlerr.Unsupported("Feather version 1").WithHint("Write the file as Feather version 2, which is Arrow IPC.")
	}
	if m.hasFooter = skipPrefix(m.file, fileMagic); m.hasFooter {
		for padded := true; padded; {
			padded = skipPrefix(m.file, "\x00\x00\x00\x00")
		}
		m.buffered = frameBareSchema(m.file)
	}
	return nil
}

// Message returns an IPC file's dictionaries first. Unlike a stream's, they may follow the batches
// that use them, as in the files of Polars.
func (m *messageReader) Message() (*ipc.Message, error) {
	if !m.hasFooter || !m.hasDictionaries {
		return m.readMessage()
	}
	if !m.dictionariesLoaded {
		m.preloadDictionaries()
	}
	if len(m.dictionaries) > 0 {
		first := m.dictionaries[0]
		m.dictionaries = m.dictionaries[1:]
		return first, nil
	}
	for {
		if message, err := m.readMessage(); err != nil || message.Type() != ipc.MessageDictionaryBatch {
			return message, err
		}
	}
}

// preloadDictionaries collects the dictionaries of the whole file, and rewinds to the end of the schema.
func (m *messageReader) preloadDictionaries() {
	for message, end := m.readMessage(); end == nil; message, end = m.readMessage() {
		if message.Type() == ipc.MessageDictionaryBatch {
			m.dictionaries = append(m.dictionaries, message)
		}
	}
	m.dictionariesLoaded = true
	err := m.startFile()
	if err == nil {
		_, err = m.readMessage()
	}
	if err != nil {
		m.fail(err)
	}
}

// frameBareSchema reads a schema that has neither a marker nor a length, as in the files of Polars, and
// returns it with its length. Such a schema starts with the offset of its root, which is too small to be
// a length, and ends at the next marker.
func frameBareSchema(in *bufio.Reader) []byte {
	const rootOffset = "\x04\x00\x00\x00"
	if !skipPrefix(in, rootOffset) {
		return nil
	}
	schema := []byte(rootOffset)
	for len(schema) < maxMetadataBytes {
		word, _ := in.Peek(len(continuationMarker))
		if len(word) < len(continuationMarker) || string(word) == continuationMarker {
			break
		}
		schema = append(schema, word...)
		skipPrefix(in, string(word))
	}
	return append(binary.LittleEndian.AppendUint32(nil, uint32(len(schema))), schema...)
}

func skipPrefix(in *bufio.Reader, prefix string) bool {
	if head, _ := in.Peek(len(prefix)); string(head) != prefix { // The next read reports a failure.
		return false
	}
	_, err := in.Discard(len(prefix))
	return err == nil
}

// read emits the projected columns.
func (r *fileReader) read(ctx context.Context, projection []int, emit column.Emit) error {
	for _, i := range projection {
		if r.unsupportedErrors[i] != nil {
			return r.unsupportedErrors[i]
		}
	}
	for r.stream.Next() {
		if err := r.emitRecord(ctx, r.stream.RecordBatch(), projection, emit); err != nil {
			return err
		}
	}
	return r.stream.wrapError(r.stream.Err())
}

// fillBuffer reads from the file, if there is one, until buffered has size bytes or the file ends. The buffer
// grows in steps, so that its size follows what the file has and not what a message declares.
func (m *messageReader) fillBuffer(size int64) {
	const growthFactor, minBufferBytes = 8, 64 << 10
	for m.file != nil && !m.fileEnded && int64(len(m.buffered)) < size {
		if len(m.buffered) == 0 { // The library has released the record batch that used the buffer.
			m.releaseBuffer()
		}
		bufferBytes := size
		for bufferBytes/growthFactor > max(int64(len(m.buffered)), minBufferBytes) {
			bufferBytes /= growthFactor
		}
		m.reserve(bufferBytes)
		buffer := make([]byte, bufferBytes)
		copied := copy(buffer, m.buffered)
		m.releaseBuffer()
		count, err := io.ReadFull(m.file, buffer[copied:])
		m.buffered, m.bufferBytes = buffer[:copied+count], bufferBytes
		if m.fileEnded = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); err != nil && !m.fileEnded {
			m.fail(err)
		}
	}
}

func (m *messageReader) releaseBuffer() {
	m.reservation.Shrink(m.bufferBytes)
	m.bufferBytes = 0
}

// reserveDictionary charges the body of a file's dictionary batch, which the library keeps until the
// stream replaces that dictionary.
func (m *messageReader) reserveDictionary(header flatbuffers.Table, bodyBytes int64) {
	if m.file == nil || m.dictionariesLoaded {
		return
	}
	if len(m.buffered) == 0 {
		m.releaseBuffer()
	}
	m.reserve(bodyBytes)
	id := header.GetInt64Slot(dictionaryID, 0)
	if !m.hasFooter && !header.GetBoolSlot(dictionaryIsDelta, false) {
		m.reservation.Shrink(m.dictionaryBytes[id])
		m.dictionaryBytes[id] = 0
	}
	m.dictionaryBytes[id] += bodyBytes
}

func (m *messageReader) atEnd() bool {
	m.fillBuffer(1)
	return len(m.buffered) == 0
}

// atFooter reports whether the remaining bytes are a footer, its size and the magic. Some writers put it
// straight after the last batch, with no end marker.
func (m *messageReader) atFooter() bool {
	const maxFooterBytes, trailerBytes = 16 << 20, 10
	if m.fillBuffer(4); bytes.HasPrefix(m.buffered, []byte(continuationMarker)) {
		return false
	}
	if len(m.buffered) <= maxFooterBytes {
		m.fillBuffer(2 * maxFooterBytes) // enough for many more calls, in a stream without markers
	}
	size := len(m.buffered) - trailerBytes
	return size >= 0 && bytes.HasSuffix(m.buffered, []byte("ARROW1")) && int(binary.LittleEndian.Uint32(m.buffered[size:])) == size
}

// NewFileWriter returns a writer like NewStreamWriter's, of an IPC file.
func NewFileWriter(fields []column.Field, send func(chunk string) error) (w *StreamWriter, err error) {
	w = &StreamWriter{fields: fields, send: send}
	w.ipc, err = ipc.NewFileWriter(&offsetWriter{out: &w.out}, ipc.WithSchema(buildStreamSchema(fields)))
	return w, err
}

// offsetWriter implements the only Seek that the IPC writer uses, which queries the current offset.
type offsetWriter struct {
	out     io.Writer
	written int64
}

func (p *offsetWriter) Write(data []byte) (int, error) {
	p.written += int64(len(data))
	return p.out.Write(data)
}

func (p *offsetWriter) Seek(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekCurrent {
		return 0, errors.ErrUnsupported
	}
	return p.written, nil
}
