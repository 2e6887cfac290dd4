package pgwire

import (
	"bufio"
	"encoding/binary"
	"io"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gsqld/gsqld/exec/buffer"
)

const (
	headerBytes     = 5
	readBufferBytes = 8 << 10
	// copyChunkBytes bounds the pieces in which a large CopyData message is returned.
	copyChunkBytes = 64 << 10
)

// messageReader decodes a client's messages within the memory budget. It inspects each header before the body
// is read: a large CopyData is split, and any other large message needs a reservation.
type messageReader struct {
	stream *bufio.Reader
	// unread is the rest of the current message. decoder reads only from it, and so never reads ahead.
	unread       io.LimitedReader
	decoder      *pgproto3.Backend
	maxBodyBytes int

	// reserve charges the memory budget. It is called only for messages above buffer.LargeMessageBytes.
	reserve func(bytes int64) (release func(), err error)
	// At most one of these is set, while the current message is large.
	release   func()
	rejected  *rejectedMessage
	copyChunk []byte
}

// rejectedMessage replaces a message that was discarded because its memory could not be reserved.
type rejectedMessage struct {
	pgproto3.FrontendMessage
	isQuery bool
	err     error
}

func newMessageReader(stream io.Reader, maxBodyBytes int, reserve func(int64) (func(), error)) *messageReader {
	r := &messageReader{stream: bufio.NewReaderSize(stream, readBufferBytes), maxBodyBytes: maxBodyBytes, reserve: reserve}
	r.unread.R, r.decoder = r.stream, pgproto3.NewBackend(&r.unread, io.Discard)
	return r
}

// SetAuthType tells the decoder which authentication response to expect.
func (r *messageReader) SetAuthType(authType uint32) error { return r.decoder.SetAuthType(authType) }

// Receive returns the next message, which is valid until the next call. It can be retried after a read error.
func (r *messageReader) Receive() (pgproto3.FrontendMessage, error) {
	if r.unread.N == 0 {
		if err := r.beginMessage(); err != nil {
			return nil, err
		}
	}
	switch {
	case r.rejected != nil:
		_, err := io.CopyN(io.Discard, &r.unread, r.unread.N)
		return r.rejected, err
	case r.copyChunk != nil:
		n, err := io.ReadAtLeast(&r.unread, r.copyChunk, 1)
		return &pgproto3.CopyData{Data: r.copyChunk[:n]}, err
	default:
		return r.decoder.Receive()
	}
}

// beginMessage ends the previous message, and decides how to read the next from its header.
func (r *messageReader) beginMessage() error {
	r.endMessage()
	header, err := r.stream.Peek(headerBytes)
	if err != nil {
		return err
	}
	messageType, bodyBytes := header[0], int(int32(binary.BigEndian.Uint32(header[1:])))-4
	if bodyBytes > r.maxBodyBytes {
		return &pgproto3.ExceededMaxBodyLenErr{MaxExpectedBodyLen: r.maxBodyBytes, ActualBodyLen: bodyBytes}
	}
	r.unread.N = int64(headerBytes + max(bodyBytes, 0)) // The decoder reports a negative length.
	switch {
	case bodyBytes <= buffer.LargeMessageBytes:
	case messageType == 'd':
		r.copyChunk = make([]byte, copyChunkBytes)
		_, err = io.CopyN(io.Discard, &r.unread, headerBytes)
	default:
		// The body is held twice: as bytes, and as the strings or values that are decoded from them.
		var reserveErr error
		if r.release, reserveErr = r.reserve(2 * int64(bodyBytes)); reserveErr != nil {
			r.rejected = &rejectedMessage{isQuery: messageType == 'Q' || messageType == 'F', err: reserveErr}
		}
	}
	return err
}

// endMessage frees the memory of the current message.
func (r *messageReader) endMessage() {
	if r.release != nil {
		r.decoder = pgproto3.NewBackend(&r.unread, io.Discard) // The old one references the message.
		r.release()
	}
	r.release, r.rejected, r.copyChunk = nil, nil, nil
}
