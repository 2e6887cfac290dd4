package number

import (
	"fmt"
	"math"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/wide"
)

// integerType describes one of the integer types.
type integerType struct {
	typeID column.TypeID
	bits   uint
	// device is its C++ type, and wider is one that holds any product of two.
	device, wider string
	fault         string
}

var integers = [...]integerType{
	column.Int2: {column.Int2, 16, "i16", "i32", "FAULT_SMALLINT_RANGE"},
	column.Int4: {column.Int4, 32, "i32", "i64", "FAULT_INTEGER_RANGE"},
	column.Int8: {column.Int8, 64, "i64", "i128", "FAULT_BIGINT_RANGE"},
}

func integerOperators() []function.Overload {
	var overloads []function.Overload
	for _, n := range integers[column.Int2:] {
		one, two := repeatParam(1, n.typeID), repeatParam(2, n.typeID)
		overloads = slices.Concat(overloads,
			declare(n.arithmetic("+", addInts, wide.Int128.AddChecked), two, "+"),
			declare(n.arithmetic("-", subtractInts, wide.Int128.SubChecked), two, "-"),
			declare(n.arithmetic("*", multiplyInts, wide.Int128.MulChecked), two, "*"),
			declare(n.quotient, two, "/"),
			declare(n.remainder, two, "%", "mod"),
			declare(n.negation, one, "-"),
			declare(n.abs, one, "abs", "@"),
			declare(buildIdentity, one, "+"))
	}
	return overloads
}

func (n integerType) overflow() error { return getOverflowFault(n.typeID.Type()).Err }

// wrap returns the low bits of v that the kind holds.
func (n integerType) wrap(v int64) int64 { return v << (64 - n.bits) >> (64 - n.bits) }

func (n integerType) minValue() int64 { return math.MinInt64 >> (64 - n.bits) }

// formatNarrowingCast returns a device body that narrows a wider value.
func (n integerType) formatNarrowingCast(value string) string {
	return fmt.Sprintf("fit_integer<%s>($ctx, %s, %s)", n.device, value, n.fault)
}

func (n integerType) arithmetic(
	symbol string, loop func(a, b, out []int64) (overflowed bool), exact func(a, b wide.Int128) (wide.Int128, bool),
) builder {
	f := function.Function{
		Result: n.typeID.Type(), ResultRange: cornerBounds(n.typeID.Type(), exact),
		Device: n.formatNarrowingCast("(" + n.wider + ")$1 " + symbol + " $2"), Unchecked: "($1 " + symbol + " $2)",
		Eval: func(args []*column.Vector, out *column.Vector) error {
			if loop(args[0].Ints, args[1].Ints, out.Ints) || !n.containsAll(out.Ints) {
				return n.overflow()
			}
			return nil
		},
	}
	return func(args []function.Arg) *function.Function { return deriveCanFail(args, f) }
}

func (n integerType) containsAll(values []int64) bool {
	if n.typeID == column.Int8 {
		return true
	}
	var offsets int64
	least := n.minValue()
	for _, v := range values {
		offsets |= v - least
	}
	return offsets>>n.bits == 0
}

func addInts(a, b, out []int64) bool {
	a, b = a[:len(out)], b[:len(out)]
	var signs int64
	for i := range out {
		sum := a[i] + b[i]
		signs |= (a[i] ^ sum) & (b[i] ^ sum)
		out[i] = sum
	}
	return signs < 0
}

func subtractInts(a, b, out []int64) bool {
	a, b = a[:len(out)], b[:len(out)]
	var signs int64
	for i := range out {
		difference := a[i] - b[i]
		signs |= (a[i] ^ b[i]) & (a[i] ^ difference)
		out[i] = difference
	}
	return signs < 0
}

func multiplyInts(a, b, out []int64) bool {
	a, b = a[:len(out)], b[:len(out)]
	var excess int64
	for i := range out {
		product := wide.Mul64(a[i], b[i])
		out[i] = int64(product.Lo)
		excess |= product.Hi ^ int64(product.Lo)>>63
	}
	return excess != 0
}

func (n integerType) quotient(args []function.Arg) *function.Function {
	least := n.minValue()
	return deriveCanFail(args, function.Function{
		Result: n.typeID.Type(), ResultRange: quotientBounds(n.typeID.Type(), truncatedQuotient),
		Device: "divide_integers<" + n.device + ">($ctx, $1, $2, " + n.fault + ")", Unchecked: "($1 / $2)",
		Eval: function.Map2(func(a, b int64) (int64, error) {
			switch {
			case b == 0:
				return 0, errZeroDivisor
			case b == -1 && a == least:
				return 0, n.overflow()
			default:
				return a / b, nil
			}
		}),
	})
}

// uncheckedRemainder avoids the minimum integer % -1, which is undefined in C++.
const uncheckedRemainder = "($2 == -1 ? 0 : $1 % $2)"

func (n integerType) remainder(args []function.Arg) *function.Function {
	return deriveCanFail(args, function.Function{
		Result: n.typeID.Type(), ResultRange: remainderBounds,
		Device: "remainder_of<" + n.device + ">($ctx, $1, $2)", Unchecked: uncheckedRemainder,
		Eval: function.Map2(func(a, b int64) (int64, error) {
			if b == 0 {
				return 0, errZeroDivisor
			}
			return a % b, nil
		}),
	})
}

func (n integerType) negate(v int64) (int64, error) {
	if v == n.minValue() {
		return 0, n.overflow()
	}
	return -v, nil
}

func (n integerType) magnitude(v int64) (int64, error) {
	if v < 0 {
		return n.negate(v)
	}
	return v, nil
}

func (n integerType) negation(args []function.Arg) *function.Function {
	return deriveCanFail(args, function.Function{
		Result: n.typeID.Type(), Eval: function.Map1(n.negate), ResultRange: negationBounds(n.typeID.Type()),
		Device: n.formatNarrowingCast("-(" + n.wider + ")$1"), Unchecked: "(-$1)",
	})
}

func (n integerType) abs(args []function.Arg) *function.Function {
	return deriveCanFail(args, function.Function{
		Result: n.typeID.Type(), Eval: function.Map1(n.magnitude), ResultRange: absBounds(n.typeID.Type()),
		Device: n.formatNarrowingCast("absolute<" + n.wider + ">($1)"), Unchecked: "absolute($1)",
	})
}

func bitOperators() []function.Overload {
	var overloads []function.Overload
	for _, n := range integers[column.Int2:] {
		add := func(name string, params []column.TypeID, device string, eval function.Body) {
			overloads = append(overloads, function.Fixed(name, params, function.Function{
				Result: n.typeID.Type(), Eval: eval, Device: "(" + n.device + ")(" + device + ")",
			}))
		}
		// A shift's count wraps around, as it does in PostgreSQL on common processors.
		shift, mask := []column.TypeID{n.typeID, column.Int4}, int64(max(n.bits, 32)-1)
		add("&", repeatParam(2, n.typeID), "$1 & $2", function.MapInfallible2(func(a, b int64) int64 { return a & b }))
		add("|", repeatParam(2, n.typeID), "$1 | $2", function.MapInfallible2(func(a, b int64) int64 { return a | b }))
		add("#", repeatParam(2, n.typeID), "$1 ^ $2", function.MapInfallible2(func(a, b int64) int64 { return a ^ b }))
		add("~", repeatParam(1, n.typeID), "~$1", function.MapInfallible1(func(a int64) int64 { return ^a }))
		add("<<", shift, fmt.Sprintf("(u64)$1 << ($2 & %d)", mask), function.MapInfallible2(func(a, b int64) int64 { return n.wrap(a << (b & mask)) }))
		add(">>", shift, fmt.Sprintf("$1 >> ($2 & %d)", mask), function.MapInfallible2(func(a, b int64) int64 { return a >> (b & mask) }))
	}
	return overloads
}
