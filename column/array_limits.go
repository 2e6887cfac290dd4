package column

import (
	"math"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// NewMultidimensionalError returns the error for an array of arrays.
func NewMultidimensionalError() *sqlerr.Error {
	return sqlerr.Unsupported("an array of more than one dimension")
}

// MaxElements bounds an array that is read or computed, since each element may become a Value.
const MaxElements = 1 << 24

// CheckBounds fails if an array is too long, or its subscripts reach the largest integer.
func CheckBounds(lower, count int) error {
	if count < 0 || count > MaxElements {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", MaxElements)
	}
	if lower < math.MinInt32 || lower+count > math.MaxInt32 {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "array lower bound is too large: %d", lower)
	}
	return nil
}
