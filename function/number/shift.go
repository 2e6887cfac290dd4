package number

import (
	"math"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
)

// NewFrameOffsetAdd adds a window frame's offset to a double, and overflows to infinity. Where opposite infinities
// meet, it gives its third argument.
func NewFrameOffsetAdd() *function.Function {
	t := column.Float8.Type()
	return &function.Function{
		Name: "shift", Args: []column.Type{t, t, t}, Result: t, Device: "($1 == $1 && $1 + $2 != $1 + $2 ? $3 : $1 + $2)",
		Eval: function.Map3(func(value, offset, otherwise float64) (float64, error) {
			if !math.IsNaN(value) && math.IsNaN(value+offset) {
				return otherwise, nil
			}
			return value + offset, nil
		}),
	}
}
