package web

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"net/http"
	"time"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// responseBufferBytes is how much of a response is buffered before the header is sent, so that an early error
// can still set the HTTP status.
const responseBufferBytes = 64 << 10

// responseJSONOptions sorts the keys of maps, and replaces invalid UTF-8 in a message instead of failing.
var responseJSONOptions = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true))

// bufferedResponse streams a response body in chunks.
type bufferedResponse struct {
	http.ResponseWriter
	// pending is the unsent output. Writers append to it and then call flushIfFull.
	pending []byte
	// headerSent is set once the HTTP status is written, and writeErr once a write has failed.
	headerSent bool
	writeErr   error
}

func (r *bufferedResponse) putString(text string) { r.pending = append(r.pending, text...) }

// putJSON appends prefix and the JSON encoding of value.
func (r *bufferedResponse) putJSON(prefix string, value any) {
	encoded, _ := json.Marshal(value, responseJSONOptions) // It is given only strings and finite numbers.
	r.pending = append(append(r.pending, prefix...), encoded...)
}

func (r *bufferedResponse) write(data []byte) error {
	r.pending = append(r.pending, data...)
	return r.flushIfFull()
}

// flushIfFull flushes once pending has reached responseBufferBytes.
func (r *bufferedResponse) flushIfFull() error {
	if len(r.pending) < responseBufferBytes {
		return r.writeErr
	}
	return r.flush()
}

func (r *bufferedResponse) flush() error {
	control := http.NewResponseController(r.ResponseWriter)
	for rest := r.pending; len(rest) > 0 && r.writeErr == nil; {
		_ = control.SetWriteDeadline(time.Now().Add(stallTimeout))
		n, err := r.Write(rest[:min(len(rest), 4*responseBufferBytes)])
		if rest = rest[n:]; err == nil {
			err = control.Flush()
		}
		if err != nil && !errors.Is(err, http.ErrNotSupported) {
			r.writeErr = sqlerr.New(sqlerr.ConnectionFailure, "could not send data to client: %v", err)
		}
	}
	_ = control.SetWriteDeadline(time.Time{}) // No deadline applies while the query computes more rows.
	r.pending, r.headerSent = r.pending[:0], true
	return r.writeErr
}

// end flushes the remaining output. If the header is unsent, err determines the HTTP status.
func (r *bufferedResponse) end(err error) {
	if err != nil && !r.headerSent {
		r.WriteHeader(getHTTPStatus(err))
	}
	_ = r.flush()
}

// diagnostic is the JSON form of an error or a notice.
type diagnostic struct {
	Severity string      `json:"severity"`
	Code     sqlerr.Code `json:"sqlstate"`
	Message  string      `json:"message"`
	Detail   string      `json:"detail,omitempty"`
	Hint     string      `json:"hint,omitempty"`
	Where    string      `json:"where,omitempty"`
	Position int         `json:"position,omitzero"`
}

func newDiagnostic(severity string, err error) diagnostic {
	e := sqlerr.From(err)
	return diagnostic{severity, e.Code, e.Message, e.Detail, e.Hint, e.Where, e.Position}
}

func getHTTPStatus(err error) int {
	switch code := sqlerr.From(err).Code; {
	case errors.Is(err, errNotAcceptable):
		return http.StatusNotAcceptable
	case errors.Is(err, errNoUpload):
		return http.StatusNotFound
	case code == sqlerr.InvalidPassword, code == sqlerr.InvalidAuthorization:
		return http.StatusUnauthorized
	case code == sqlerr.InsufficientPrivilege:
		return http.StatusForbidden
	case code == sqlerr.TooManyConnections, code == sqlerr.AdminShutdown:
		return http.StatusServiceUnavailable
	case code[:2] == "XX", code == sqlerr.IOError, code == sqlerr.DiskFull:
		return http.StatusInternalServerError
	default:
		return http.StatusBadRequest
	}
}

// writeError sends a response that contains only err.
func writeError(w http.ResponseWriter, status int, err error) {
	if status == http.StatusUnauthorized {
		// A Basic challenge would make a browser show its own login dialog.
		w.Header().Set("WWW-Authenticate", `Bearer realm="gsqld"`)
	}
	writeJSON(w, status, map[string]diagnostic{"error": newDiagnostic("ERROR", err)})
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalEncode(jsontext.NewEncoder(w, responseJSONOptions), value, responseJSONOptions) // It fails only if the peer has gone.
}
