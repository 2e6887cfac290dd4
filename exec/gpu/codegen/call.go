package codegen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/valuerange"
)

func (c exprCompiler) compileCall(e *expr.Call) value {
	k, f := c.kernel, e.Func
	if f.BinaryCoercible {
		v := c.compile(e.Args[0])
		v.Type = f.Result
		return v
	}
	args := make([]value, len(e.Args))
	if i := findOnlyVariableArg(e); i >= 0 && !f.Volatile {
		args[i] = c.compile(e.Args[i])
		if v, ok := emitDictionaryPredicate(k, e, args[i]); ok {
			return v
		}
	}
	var nullConditions []string
	for i, arg := range e.Args {
		if args[i].code == "" {
			args[i] = c.compile(arg)
		}
		args[i] = args[i].decode(k)
		nullConditions = append(nullConditions, args[i].isNull)
	}
	if !f.SkipsNull {
		return emitDeviceCall(k, f, args, or(nullConditions...))
	}
	result := newPhi(k, f.Result)
	k.src.emitIf(not(or(nullConditions...)), func() { result.assign(emitDeviceCall(k, f, args, alwaysFalse)) })
	for i, arg := range args {
		if arg.Nullable {
			k.src.emitIf(arg.isNull, func() { result.assign(args[1-i]) })
		}
	}
	return result.defineResult()
}

// emitDeviceCall calls the device body of f for the rows for which isNull is false.
func emitDeviceCall(k *kernelBuilder, f *function.Function, args []value, isNull string) value {
	result, body, operandType := TypeProperties(f.Result, false), f.Device, ""
	if resultRange, ok := deriveResultRange(f, args); ok {
		result.Range = resultRange
		if f.Unchecked != "" {
			width := max(4, result.Width())
			for _, arg := range args {
				width = max(width, arg.Width())
			}
			body, operandType = f.Unchecked, integerType(width)
		}
	}
	replacements := []string{"$ctx", "ctx", "$T", operandType}
	if f.DeviceData != "" {
		replacements = append(replacements, "$data", "Str"+k.params.bindString(f.DeviceData))
	}
	for i, arg := range slices.Backward(args) {
		ctype := operandType
		if ctype == "" || !arg.isInteger() {
			ctype = TypeProperties(arg.Type, false).registerType()
		}
		if ctype != arg.registerType() {
			arg.code = k.src.declareConst(ctype, "%s", arg.code)
		}
		replacements = append(replacements, "$"+strconv.Itoa(i+1), arg.code)
	}
	code := strings.NewReplacer(replacements...).Replace(body)
	if isNull != alwaysFalse {
		code = fmt.Sprintf("%s ? %s{} : (%[2]s)(%s)", isNull, result.registerType(), code)
	}
	if f.Volatile {
		code, k.volatile = k.src.declareVariable(result.registerType(), code), true
	}
	return defineValue(k, result, isNull, "%s", code)
}

// deriveResultRange returns the range of f's result, if the ranges of args prove that f cannot fail.
func deriveResultRange(f *function.Function, args []value) (column.Range, bool) {
	ranges := make([]column.Range, len(args))
	for i, arg := range args {
		ranges[i] = arg.Range
	}
	return valuerange.OfCall(f, ranges)
}
