package column

import (
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// Digits returns how many digits a value of the numeric type t may have.
func (t Type) Digits() int {
	if t.Precision > 0 {
		return int(t.Precision)
	}
	return MaxDigits
}

// NewNumericOverflowError returns the error for a value too large for the numeric type t.
func NewNumericOverflowError(t Type) *sqlerr.Error {
	if t.Precision == 0 {
		return sqlerr.New(sqlerr.NumericValueOutOfRange, "value overflows numeric format").
			WithDetail("A numeric holds %d digits.", MaxDigits)
	}
	return sqlerr.New(sqlerr.NumericValueOutOfRange, "numeric field overflow").WithDetail(
		"A field with precision %d, scale %d must round to an absolute value less than 10^%d.",
		t.Precision, t.Scale, int(t.Precision)-int(t.Scale))
}

// NewNumericInexactError returns the error for a value that must be exact and has too many decimals.
func NewNumericInexactError() *sqlerr.Error {
	return sqlerr.New(sqlerr.NumericValueOutOfRange, "numeric value has too many digits after the decimal point").
		WithHint("A numeric without a declared scale keeps up to %d decimals; declare or cast to numeric(p,s). A column that was "+
			"created with fewer is widened by INSERT, UPDATE and gsqld load --append, but not by COPY.", QuotientScale)
}
