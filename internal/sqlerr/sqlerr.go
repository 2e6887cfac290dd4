// Package sqlerr defines the error type that clients receive: a SQLSTATE with PostgreSQL's message, detail,
// hint, context and position fields. It also converts panics, including faults on memory-mapped files, into
// errors, so that they end one statement and not the server.
package sqlerr

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
)

// Error is a failure with a SQLSTATE. The message is brief and lowercase; detail and hint are
// sentences. The With methods return a copy, so an Error may be shared.
type Error struct {
	Code    Code
	Message string
	Detail  string
	Hint    string
	// Where is the error's context: a location in the input data, such as a line of a COPY.
	Where string
	// Position is the 1-based byte offset in the statement's text, or 0.
	Position int
}

// New returns an error with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Unsupported reports that the named thing is not supported.
func Unsupported(format string, args ...any) *Error {
	return New(FeatureNotSupported, format+" is not supported", args...)
}

func (e *Error) Error() string { return e.Message }

// WithDetail adds a sentence about the cause.
func (e Error) WithDetail(format string, args ...any) *Error {
	e.Detail = fmt.Sprintf(format, args...)
	return &e
}

// WithHint adds a sentence about what to do.
func (e Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return &e
}

// WithWhere sets the location in the input data.
func (e Error) WithWhere(format string, args ...any) *Error {
	e.Where = fmt.Sprintf(format, args...)
	return &e
}

// At sets the position unless a more exact one is already there.
func (e Error) At(position int) *Error {
	if e.Position == 0 {
		e.Position = position
	}
	return &e
}

// From returns err as an Error. One that has no SQLSTATE is a cancellation or an internal fault.
func From(err error) *Error {
	var known *Error
	switch {
	case errors.As(err, &known):
		return known
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return New(QueryCanceled, "canceling statement due to user request")
	default:
		return New(InternalError, "%v", err)
	}
}

// Recover, when deferred, turns a panic into an error, so that it ends one statement and not the server.
// Every goroutine that works for a statement defers it. See also TrapFaults.
func Recover(err *error) {
	cause := recover()
	if readError := FromFault(cause); readError != nil {
		*err = readError
	} else if cause != nil {
		*err = New(InternalError, "internal error: %v", cause).WithDetail("%s", debug.Stack())
	}
}
