package web

import (
	"bytes"
	"context"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"time"
	"unicode/utf8"

	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

const (
	maxRequestBytes = 8 << 20
	// stallTimeout limits how long a read from or a write to the client may block.
	stallTimeout = time.Minute
)

// deadlineReader reads a request body and fails if a read blocks for stallTimeout.
type deadlineReader struct {
	io.Reader
	control *http.ResponseController
}

func newDeadlineReader(w http.ResponseWriter, r *http.Request) deadlineReader {
	return deadlineReader{r.Body, http.NewResponseController(w)}
}

func (b deadlineReader) Read(p []byte) (int, error) {
	_ = b.control.SetReadDeadline(time.Now().Add(stallTimeout))
	n, err := b.Reader.Read(p)
	if errors.Is(err, io.EOF) {
		_ = b.control.SetReadDeadline(time.Time{})
	} else if err != nil {
		err = sqlerr.New(sqlerr.ConnectionFailure, "could not receive data from client: %v", err)
	}
	return n, err
}

// requestJSONOptions matches member names in any case, but with their underscores. The last of duplicate members wins.
var requestJSONOptions = json.JoinOptions(
	json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true), jsonv1.MatchCaseSensitiveDelimiter(true),
	jsontext.AllowDuplicateNames(true),
)

// readJSON decodes the request body. It reads to EOF, because net/http detects a disconnect only after that.
func (s *Server) readJSON(w http.ResponseWriter, r *http.Request, into any) error {
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != "application/json" {
		return sqlerr.New(sqlerr.ProtocolViolation, "the Content-Type must be application/json")
	}
	data, err := s.readBody(w, r)
	if err != nil {
		return err
	}
	data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	if err := json.Unmarshal(data, into, requestJSONOptions); err != nil {
		return describeDecodingError(data, err)
	}
	return nil
}

// readBody returns a body of up to maxRequestBytes. A large one is charged to the memory budget until the request
// ends, and is refused in a request that has no credential, which is a login.
func (s *Server) readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	body, limit := newDeadlineReader(w, r), buffer.LargeMessageBytes
	data, err := io.ReadAll(io.LimitReader(body, int64(limit)+1))
	if err == nil && len(data) > limit && r.Context().Value(credentialKey{}) != nil {
		limit = maxRequestBytes
		capacity := limit
		if r.ContentLength >= 0 {
			capacity = int(min(r.ContentLength, maxRequestBytes))
		}
		// The body is held twice: as bytes, and as the strings that are decoded from them.
		release, reserveErr := s.db.ReserveMessage(r.Context(), 2*int64(capacity))
		if reserveErr != nil {
			return nil, reserveErr
		}
		context.AfterFunc(r.Context(), release)
		all := bytes.NewBuffer(append(make([]byte, 0, capacity+1+bytes.MinRead), data...))
		_, err = all.ReadFrom(io.LimitReader(body, int64(limit+1-len(data))))
		data = all.Bytes()
	}
	if err == nil && len(data) > limit {
		err = sqlerr.New(sqlerr.ProgramLimitExceeded, "the request is larger than %d bytes", limit)
	}
	return data, err
}

// describeDecodingError says why data could not be decoded, without the names of Go's types.
func describeDecodingError(data jsontext.Value, err error) error {
	switch {
	case !utf8.Valid(data):
		return sqlerr.New(sqlerr.CharacterNotInRepertoire, "the request is not UTF-8")
	case !data.IsValid(requestJSONOptions) && data.IsValid(requestJSONOptions, jsontext.AllowInvalidUTF8(true)):
		return sqlerr.New(sqlerr.CharacterNotInRepertoire, "the request holds half of a Unicode surrogate pair")
	}
	reason := "the body must be a JSON object"
	if syntactic, ok := errors.AsType[*jsontext.SyntacticError](err); ok && data.Kind() == jsontext.KindBeginObject {
		reason = fmt.Sprintf("%v at byte %d", syntactic.Err, syntactic.ByteOffset)
	} else if semantic, ok := errors.AsType[*json.SemanticError](err); ok && errors.Is(err, json.ErrUnknownName) {
		reason = fmt.Sprintf("unknown field %q", semantic.JSONPointer.LastToken())
	} else if ok && semantic.JSONPointer != "" {
		reason = fmt.Sprintf("unexpected %s in %q", kindNames[semantic.JSONKind], semantic.JSONPointer[1:])
	}
	return sqlerr.New(sqlerr.ProtocolViolation, "invalid request: %s", reason)
}

var kindNames = map[jsontext.Kind]string{
	jsontext.KindTrue: "bool", jsontext.KindFalse: "bool", jsontext.KindNumber: "number", jsontext.KindString: "string",
	jsontext.KindBeginArray: "array", jsontext.KindBeginObject: "object",
}
