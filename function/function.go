// Package function defines the representation of scalar SQL functions, operators and casts. An Overload is a
// signature; resolving a call builds a Function, which has a vectorized Go body for the CPU engine, an
// optional C++ expression for the GPU, and the properties that the optimizer relies on, such as CanFail,
// Volatile and the result's range.
//
// Each subpackage declares one Family, with every function declared once. Package builtin collects the
// families and does overload resolution.
package function

import (
	"time"

	"github.com/gsqld/gsqld/column"
)

// Function is a function, operator or cast, resolved for the argument types of one call.
//
// Functions are strict unless NonStrict is set: for a row with a NULL argument, the engines produce NULL
// without calling the body.
type Function struct {
	// Name is the SQL name, the operator's symbol, or CastName.
	Name   string
	Args   []column.Type
	Result column.Type

	// CanFail is set if some arguments raise an error. The optimizer does not move such a call ahead of the
	// conditions that guard it.
	CanFail bool
	// Volatile calls have effects or varying results. They are evaluated once for each row.
	Volatile bool
	// OrderSensitive marks a volatile function that must be evaluated in the order of a stage's rows.
	OrderSensitive bool
	// SkipsNull marks a function of two arguments that returns the other argument when one is NULL. The
	// arguments and the result have the same type.
	SkipsNull bool
	// NonStrict marks a function whose Eval is also given the rows with NULL arguments. It has no
	// device body.
	NonStrict bool
	// CanReturnNull lets Eval set NULLs in its result. Such a function has no device body.
	CanReturnNull bool
	// BinaryCoercible marks a binary-coercible cast: it preserves the physical representation and needs no body.
	BinaryCoercible bool
	// Monotone marks a cast under which a < b implies f(a) <= f(b).
	Monotone bool

	Eval Body
	// EstimateResultBytes is set if a result can be far larger than its arguments. It returns a lower bound, possibly 0,
	// on the bytes of row's result.
	EstimateResultBytes func(args []*column.Vector, row int) int64

	// Device is the body as a C++ expression, or empty if the function runs only on the CPU. $1, $2… are
	// variables of the arguments' device types, and $ctx is the Ctx of base.cuh. It never contains user text,
	// nor a constant argument that does not affect the type.
	Device string
	// DeviceData is a table that the device body reads as $data, a Str, such as a zone's rules.
	DeviceData string
	// ResultRange, for a result of an exact type, returns its range given the ranges of the exact
	// arguments, or false if a call within those might fail. It may be nil.
	ResultRange func(args []column.Range) (column.Range, bool)
	// Unchecked, if not empty, replaces Device where ResultRange succeeds. Each argument then has the
	// C++ type $T, the narrowest of i32, i64 and i128 that holds every argument and the result.
	Unchecked string
}

// CastName is the Name of every cast.
const CastName = "::"

// Body evaluates a function over vectors into out, which has the result type and as many rows as each
// argument. It is called concurrently, and must neither modify nor retain args.
type Body func(args []*column.Vector, out *column.Vector) error

// Call evaluates f on one row.
func (f *Function) Call(args ...column.Value) (column.Value, error) {
	vectors := make([]*column.Vector, len(args))
	for i, arg := range args {
		switch {
		case f.NonStrict:
		case arg.Null && f.SkipsNull:
			return args[1-i], nil
		case arg.Null:
			return column.Null(f.Result), nil
		case f.BinaryCoercible:
			arg.Type = f.Result
			return arg, nil
		}
		vectors[i] = column.VectorOf(arg.Type, arg)
	}
	out := column.NewVector(f.Result, 1)
	if err := f.Eval(vectors, out); err != nil {
		return column.Value{}, err
	}
	return out.Value(0), nil
}

// Env is what a statement's functions may depend on besides their arguments.
type Env struct {
	Zone *time.Location
	// Now is the start of the transaction.
	Now time.Time
	// Extra are the session's own functions, such as those on leases.
	Extra []Overload
	// Names may be nil, where there is no catalog.
	Names Names
	// Execution may be nil, where nothing can be canceled.
	Execution *ExecutionContext
}

// Names resolves the catalog objects that regclass and the other OID alias types refer to.
type Names interface {
	// OID resolves a name written in SQL syntax.
	OID(kind column.TypeID, name string) (uint32, error)
	// Name returns false if there is no such object.
	Name(kind column.TypeID, oid uint32) (string, bool)
}

// Arg is what is known of an argument when its call is resolved.
type Arg struct {
	Type column.Type
	// Const is the argument's value if that is a constant other than NULL.
	Const *column.Value
}
