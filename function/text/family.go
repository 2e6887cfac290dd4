// Package text declares the functions, operators and casts on strings and bytea, including LIKE, SIMILAR TO
// and regular expressions. They follow the C collation, in which only ASCII letters have case. A char(n) value
// is stored without its padding, which the functions that depend on it add back.
package text

import (
	_ "embed"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

var (
	//go:embed slice.cuh
	sliceSource string
	//go:embed like.cuh
	likeSource string
	//go:embed build.cuh
	buildSource string
	//go:embed encode.cuh
	encodeSource string
	//go:embed automaton.cuh
	automatonSource string
)

var (
	errTooLongForType  = sqlerr.New(sqlerr.StringDataRightTruncation, "value too long for its character type")
	errNegativeLength  = sqlerr.New(sqlerr.SubstringError, "negative substring length not allowed")
	errFieldZero       = sqlerr.New(sqlerr.InvalidParameterValue, "field position must not be zero")
	errTrailingEscape  = sqlerr.New(sqlerr.InvalidEscapeSequence, "LIKE pattern must not end with escape character")
	errLongEscape      = sqlerr.New(sqlerr.InvalidEscapeSequence, "invalid escape string").WithHint("Escape string must be empty or one character.")
	errTooLarge        = sqlerr.New(sqlerr.ProgramLimitExceeded, "requested length too large")
	errNegativeCode    = sqlerr.New(sqlerr.InvalidParameterValue, "character number must be positive")
	errInvalidCode     = sqlerr.New(sqlerr.ProgramLimitExceeded, "requested character not valid for encoding")
	errIntegerRange    = sqlerr.New(sqlerr.NumericValueOutOfRange, "integer out of range")
	errResultsTooLarge = sqlerr.New(sqlerr.OutOfMemory, "out of memory").WithDetail("The strings made for one batch of rows are too large.")
)

// Family returns the package's functions.
func Family() function.Family {
	return function.Family{
		Overloads: slices.Concat(
			lengthOverloads(), sliceOverloads(), trimOverloads(), likeOverloads(), similarOverloads(), regexpOverloads(), regexpMatchesOverloads(), concatOverloads(), constructionOverloads(), encodingOverloads(),
			quoteOverloads(), byteOverloads()),
		Cast:   findCast,
		Source: sliceSource + likeSource + buildSource + encodeSource + automatonSource,
		Faults: []function.Fault{
			{Name: "TEXT_TOO_LONG_FOR_TYPE", Err: errTooLongForType},
			{Name: "TEXT_NEGATIVE_LENGTH", Err: errNegativeLength},
			{Name: "TEXT_FIELD_ZERO", Err: errFieldZero},
			{Name: "TEXT_TRAILING_ESCAPE", Err: errTrailingEscape},
			{Name: "TEXT_LONG_ESCAPE", Err: errLongEscape},
			{Name: "TEXT_TOO_LARGE", Err: errTooLarge},
			{Name: "TEXT_NEGATIVE_CODE", Err: errNegativeCode},
			{Name: "TEXT_INVALID_CODE", Err: errInvalidCode},
			{Name: "TEXT_INTEGER_RANGE", Err: errIntegerRange},
		},
	}
}

// Short names, for signatures.
const (
	text    = column.Text
	char    = column.Char
	bytea   = column.Bytea
	integer = column.Int4
	bigint  = column.Int8
	boolean = column.Bool
)

// infallibleWhen clears CanFail for calls of o whose argument i is a constant that satisfies test.
func infallibleWhen(o function.Overload, i int, test func(column.Value) bool) function.Overload {
	build := o.Build
	o.Build = func(env *function.Env, args []function.Arg) (*function.Function, error) {
		f, err := build(env, args)
		if err == nil && args[i].Const != nil && test(*args[i].Const) {
			f.CanFail = false
		}
		return f, err
	}
	return o
}
