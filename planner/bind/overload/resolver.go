// Package overload resolves calls of scalar functions and operators on bound arguments. It chooses an
// overload from package builtin, casts the arguments to its parameter types and folds constants.
package overload

import (
	"slices"
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/function/array"
	"github.com/gsqld/gsqld/function/builtin"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/coerce"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
)

// Resolver resolves the calls of one statement.
type Resolver struct {
	types *coerce.Coercer
	// VolatileCallCount is the number of calls of volatile functions so far.
	VolatileCallCount int
}

// NewResolver returns a Resolver that converts arguments with types.
func NewResolver(types *coerce.Coercer) *Resolver { return &Resolver{types: types} }

func describeArgument(e expr.Expr) function.Arg {
	arg := function.Arg{Type: e.Type()}
	if c, ok := e.(*expr.Const); ok && !c.Value.Null {
		arg.Const = &c.Value
	}
	return arg
}

// Resolve returns the unfolded call of the overload of name that accepts args, or raises an error at pos.
func (r *Resolver) Resolve(name string, pos int, args ...expr.Expr) *expr.Call {
	args = sliceutil.Map(args, r.types.ApplyInferredType)
	if slices.ContainsFunc(args, func(arg expr.Expr) bool { return arg.Type().ID == column.Unknown }) {
		for i, k := range r.ResolveParamKinds(name, pos, args...) {
			args[i] = r.types.DefaultTo(args[i], k)
		}
	}
	f, casts, err := builtin.Resolve(r.types.Env, name, sliceutil.Map(args, describeArgument))
	binderr.Check(err, pos)
	for i, cast := range casts {
		args[i] = r.types.ApplyCast(cast, args[i])
	}
	if f.Volatile {
		r.VolatileCallCount++
	}
	return &expr.Call{Func: f, Args: args}
}

// ResolveParamKinds returns the parameter types of the overload of name that accepts args.
func (r *Resolver) ResolveParamKinds(name string, pos int, args ...expr.Expr) []column.TypeID {
	kinds, err := builtin.ResolveParams(r.types.Env, name, sliceutil.Map(args, describeArgument))
	binderr.Check(err, pos)
	return kinds
}

// Apply is Resolve with constant folding.
func (r *Resolver) Apply(name string, pos int, args ...expr.Expr) expr.Expr {
	return fold.Expr(r.Resolve(name, pos, args...))
}

// Call is Apply for a generated call, which has no position and is known to resolve.
func (r *Resolver) Call(name string, args ...expr.Expr) expr.Expr { return r.Apply(name, 0, args...) }

// Reduce combines one or more args with the associative function name, as a balanced tree.
func (r *Resolver) Reduce(name string, pos int, args []expr.Expr) expr.Expr {
	if len(args) == 1 {
		return args[0]
	}
	half := (len(args) + 1) / 2
	return r.Apply(name, pos, r.Reduce(name, pos, args[:half]), r.Reduce(name, pos, args[half:]))
}

// ApplyBinary is Apply for a binary operator, including the negated pattern operators and || on non-text operands.
func (r *Resolver) ApplyBinary(symbol string, pos int, left, right expr.Expr) expr.Expr {
	if strings.HasPrefix(symbol, "!~") {
		return fold.Not(r.Apply(symbol[1:], pos, left, right))
	}
	if symbol == "||" && (concatenatesAsText(left.Type().ID, right.Type().ID) || concatenatesAsText(right.Type().ID, left.Type().ID)) {
		left, right = r.types.Cast(left, column.Text), r.types.Cast(right, column.Text)
	}
	return r.Apply(symbol, pos, left, right)
}

// concatenatesAsText reports whether || casts an operand to text because the other operand is a string.
func concatenatesAsText(operand, other column.TypeID) bool {
	if operand.IsText() || operand.IsArray() || operand == column.Unknown {
		return false
	}
	return other.IsText() || other == column.InternalChar || other == column.Unknown && operand != column.Bytea && operand != column.JSONB
}

// BuildArray returns ARRAY[elements], for one or more elements of one type.
func (r *Resolver) BuildArray(elements []expr.Expr) expr.Expr {
	if k := elements[0].Type().ID; k.Array().OID() == 0 {
		panic(sqlerr.New(sqlerr.UndefinedObject, "could not find array type for data type %s", k))
	}
	return r.Apply(array.Constructor, 0, elements...)
}
