package number

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

var (
	errZeroDivisor     = sqlerr.New(sqlerr.DivisionByZero, "division by zero")
	errNumericOverflow = column.NewNumericOverflowError(column.Numeric.Type())
	errNumericInexact  = column.NewNumericInexactError()
	errNotFinite       = sqlerr.Unsupported("NaN or infinity as a numeric")
	errFloatOverflow   = sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: overflow")
	errFloatUnderflow  = sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: underflow")
	errOutsideDomain   = sqlerr.New(sqlerr.NumericValueOutOfRange, "input is out of range")
	errNegativeRoot    = sqlerr.New(sqlerr.InvalidArgumentForPower, "cannot take square root of a negative number")
	errZeroPower       = sqlerr.New(sqlerr.InvalidArgumentForPower, "zero raised to a negative power is undefined")
	errComplexPower    = sqlerr.New(sqlerr.InvalidArgumentForPower, "a negative number raised to a non-integer power yields a complex result")
	errZeroLog         = sqlerr.New(sqlerr.InvalidArgumentForLogarithm, "cannot take logarithm of zero")
	errNegativeLog     = sqlerr.New(sqlerr.InvalidArgumentForLogarithm, "cannot take logarithm of a negative number")
	errBucketCount     = sqlerr.New(sqlerr.InvalidArgumentForWidthBucket, "count must be greater than zero")
	errBucketEqual     = sqlerr.New(sqlerr.InvalidArgumentForWidthBucket, "lower bound cannot equal upper bound")
	errBucketNotFinite = sqlerr.New(sqlerr.InvalidArgumentForWidthBucket, "operand cannot be NaN, and the bounds must be finite")
)

// getOverflowFault returns the fault for a value too large for the exact type t.
func getOverflowFault(t column.Type) function.Fault {
	switch {
	case t.Precision > 0:
		return function.Fault{Name: "FAULT_NUMERIC_FIELD", Err: column.NewNumericOverflowError(t)}
	case t.ID == column.Numeric:
		return function.Fault{Name: "FAULT_NUMERIC_OVERFLOW", Err: errNumericOverflow}
	default:
		return function.Fault{
			Name: integers[t.ID].fault, Err: sqlerr.New(sqlerr.NumericValueOutOfRange, "%s out of range", t),
		}
	}
}

func listFaults() []function.Fault {
	return []function.Fault{
		getOverflowFault(column.Int2.Type()), getOverflowFault(column.Int4.Type()), getOverflowFault(column.Int8.Type()),
		getOverflowFault(column.Numeric.Type()),
		{Name: "FAULT_NUMERIC_FIELD", Err: sqlerr.New(sqlerr.NumericValueOutOfRange, "numeric field overflow")},
		{Name: "FAULT_NUMERIC_INEXACT", Err: errNumericInexact},
		{Name: "FAULT_NOT_FINITE", Err: errNotFinite},
		{Name: "FAULT_ZERO_DIVISOR", Err: errZeroDivisor},
		{Name: "FAULT_FLOAT_OVERFLOW", Err: errFloatOverflow},
		{Name: "FAULT_FLOAT_UNDERFLOW", Err: errFloatUnderflow},
		{Name: "FAULT_OUTSIDE_DOMAIN", Err: errOutsideDomain},
		{Name: "FAULT_NEGATIVE_ROOT", Err: errNegativeRoot},
		{Name: "FAULT_ZERO_POWER", Err: errZeroPower},
		{Name: "FAULT_COMPLEX_POWER", Err: errComplexPower},
		{Name: "FAULT_ZERO_LOG", Err: errZeroLog},
		{Name: "FAULT_NEGATIVE_LOG", Err: errNegativeLog},
		{Name: "FAULT_BUCKET_COUNT", Err: errBucketCount},
		{Name: "FAULT_BUCKET_EQUAL", Err: errBucketEqual},
		{Name: "FAULT_BUCKET_NOT_FINITE", Err: errBucketNotFinite},
		{Name: "FAULT_NUMBER_SYNTAX", Err: sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for a number")},
		{Name: "FAULT_BOOL_SYNTAX", Err: sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type boolean")},
	}
}
