package builtin

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/function/number"
)

// ResolveParams returns the parameter types of the overload that a call resolves to, so that the binder can parse
// untyped literals.
func ResolveParams(env *function.Env, name string, args []function.Arg) ([]column.TypeID, error) {
	overload, err := resolveOverload(env, name, args)
	if err != nil {
		return nil, err
	}
	kinds := make([]column.TypeID, len(args))
	for i, t := range resolveParamTypes(overload.Params, args) {
		kinds[i] = t.ID
	}
	return kinds, nil
}

// Resolve returns the function that a name or an operator's symbol means for these arguments.
// casts[i], unless it is nil, takes argument i to f.Args[i]. A comparison's casts never fail.
func Resolve(env *function.Env, name string, args []function.Arg) (f *function.Function, casts []*function.Function, err error) {
	overload, err := resolveOverload(env, name, args)
	if err != nil {
		return nil, nil, err
	}
	coerced := make([]function.Arg, len(args))
	for i, t := range resolveParamTypes(overload.Params, args) {
		coerced[i] = coerce(env, args[i], t)
	}
	if f, err = overload.Build(env, coerced); err != nil {
		return nil, nil, err
	}
	f.Name = name
	if !f.SkipsNull && !f.Result.ID.IsArray() {
		f.Result.DroppedDigits = 0 // A result that takes an argument's type may have more digits.
	}
	if f.Args == nil {
		for _, arg := range coerced {
			f.Args = append(f.Args, arg.Type)
		}
	}
	casts = make([]*function.Function, len(args))
	for i, arg := range args {
		if casts[i], err = Cast(env, arg.Type, f.Args[i], function.Assignment); err != nil {
			return nil, nil, err
		}
		if number.IsComparison(name) {
			f.Args[i], casts[i] = adaptComparisonOperand(casts[i], f.Args[i])
		}
	}
	env.MakeCancelable(f)
	return f, casts, nil
}

// coerce returns what is known of arg once it has its parameter's type.
func coerce(env *function.Env, arg function.Arg, param column.Type) function.Arg {
	coerced := function.Arg{Type: param}
	if coerced.Type == arg.Type {
		return arg
	}
	if arg.Const == nil {
		return coerced
	}
	// A constant that will not convert is left for the cast to report, if a row ever reaches it.
	if cast, err := Cast(env, arg.Type, coerced.Type, function.Implicit); err == nil {
		if value, err := cast.Call(*arg.Const); err == nil {
			coerced.Const = &value
		}
	}
	return coerced
}
