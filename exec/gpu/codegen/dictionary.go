package codegen

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/expr"
)

// maxSmallDictionary is the most entries for which the host evaluates a predicate during generation.
const maxSmallDictionary = 2048

// findOnlyVariableArg returns the index of the only argument that is not a non-NULL constant, or -1.
func findOnlyVariableArg(e *expr.Call) int {
	isVariable := func(arg expr.Expr) bool { c, ok := arg.(*expr.Const); return !ok || c.Value.Null }
	i := slices.IndexFunc(e.Args, isVariable)
	if slices.ContainsFunc(e.Args[i+1:], isVariable) {
		return -1
	}
	return i
}

// TruthTableFunc evaluates predicate, whose only input is operand, for each entry of dictionary. It returns
// nil if that raises an error.
type TruthTableFunc func(predicate expr.Expr, operand *expr.Column, dictionary *column.Vector) *column.Vector

// emitDictionaryPredicate evaluates e, a call or IN list whose only variable input is v, on the host for
// each dictionary entry of v, and emits a bitmap lookup of v's code. It returns false if that is not possible.
func emitDictionaryPredicate(k *kernelBuilder, e expr.Expr, v value) (value, bool) {
	if v.Dictionary == nil || len(v.Dictionary.Entries) > maxSmallDictionary || e.Type().ID != column.Bool {
		return value{}, false
	}
	operand := &expr.Column{T: v.Type}
	switch original := e.(type) {
	case *expr.In:
		e = &expr.In{Arg: operand, Values: original.Values}
	case *expr.Call:
		call := *original
		call.Args = slices.Clone(call.Args)
		call.Args[findOnlyVariableArg(original)], e = operand, &call
	}
	results := k.computeTruthTable(e, operand, &column.Vector{Type: v.Type, Strings: v.Dictionary.Entries})
	if results == nil {
		return value{}, false
	}
	bitmap := make([]byte, (results.Len()+63)/64*8)
	for code, result := range results.Ints {
		bitmap[code/8] |= byte(result) << (code % 8)
	}
	if len(bitmap) == 8 {
		return defineBoolean(k, fmt.Sprintf("%s >> %s & 1", k.params.bindLiteral(binary.LittleEndian.Uint64(bitmap)), v.code), v.isNull), true
	}
	return defineBoolean(k, fmt.Sprintf("has_bit(%s, %s)", k.params.bindConstant(Constant{Bytes: bitmap}), v.code), v.isNull), true
}
