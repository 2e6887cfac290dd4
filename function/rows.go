package function

import (
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// MaxBatchBytes bounds the strings that a body makes for one batch of rows.
const MaxBatchBytes = 1 << 30

// NewResultTooLargeError returns the error for results past MaxBatchBytes.
func NewResultTooLargeError() error {
	return sqlerr.New(sqlerr.OutOfMemory, "out of memory").WithDetail("The values made for one batch of rows are too large.")
}

// MapValues makes a Body from a function of any number of values. It is slower than Map1 to Map3. The result's
// Type is ignored, and f must not retain args.
func MapValues(f func(args []column.Value) (column.Value, error)) Body {
	return func(args []*column.Vector, out *column.Vector) error {
		rows, bytes, row := out.Len(), 0, make([]column.Value, len(args))
		out.Reset(0)
		for i := range rows {
			for j, arg := range args {
				row[j] = arg.Value(i)
			}
			result, err := f(row)
			if err != nil {
				return err
			}
			if bytes += len(result.Str); bytes > MaxBatchBytes {
				return NewResultTooLargeError()
			}
			out.Append(result)
		}
		return nil
	}
}

// Compose composes two unary functions: it applies next to the result of first, which has the type between. next
// must have no DeviceData.
func Compose(first *Function, between column.Type, next *Function) *Function {
	f := &Function{CanFail: first.CanFail || next.CanFail, Monotone: first.Monotone && next.Monotone, DeviceData: first.DeviceData}
	f.Eval = func(args []*column.Vector, out *column.Vector) error {
		intermediate := *args[0]
		if !first.BinaryCoercible {
			intermediate = *column.NewVector(between, out.Len())
			if err := first.Eval(args, &intermediate); err != nil {
				return err
			}
		}
		intermediate.Type = between
		return next.Eval([]*column.Vector{&intermediate}, out)
	}
	if first.BinaryCoercible {
		f.Device = next.Device
	} else if first.Device != "" {
		f.Device = strings.ReplaceAll(next.Device, "$1", "("+first.Device+")")
	}
	return f
}
