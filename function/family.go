package function

import (
	_ "embed"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// Family is a group of functions with the device code that they call.
type Family struct {
	Overloads []Overload
	// Cast returns the family's conversion between two types and where it is allowed, or nil.
	Cast func(env *Env, from, to column.Type) (*Function, CastContext)
	// Source is C++ that defines what the device bodies call. It follows BaseSource.
	Source string
	Faults []Fault
}

// Overload is one signature of a function or operator.
type Overload struct {
	Name   string
	Params []column.TypeID
	// Variadic lets the last parameter repeat.
	Variadic bool
	// ReturnsSet marks a set-returning function. Its body returns the values of all rows in one text[], which
	// the binder unnests.
	ReturnsSet bool
	// Build specializes the function for args, which have the types in Params. The resolver fills in Name, and
	// Args unless Build sets it to request a further conversion, such as to a common scale.
	Build func(env *Env, args []Arg) (*Function, error)
}

// Fixed declares an overload that is the same function for every call.
func Fixed(name string, params []column.TypeID, f Function) Overload {
	return Overload{Name: name, Params: params, Build: func(*Env, []Arg) (*Function, error) {
		resolved := f
		return &resolved, nil
	}}
}

// Infallible declares a Fixed overload that cannot fail. eval and device are its Eval and Device bodies.
func Infallible(name string, params []column.TypeID, result column.TypeID, eval Body, device string) Overload {
	return Fixed(name, params, Function{Result: result.Type(), Eval: eval, Device: device})
}

// Fallible is Infallible with CanFail set.
func Fallible(name string, params []column.TypeID, result column.TypeID, eval Body, device string) Overload {
	return Fixed(name, params, Function{Result: result.Type(), CanFail: true, Eval: eval, Device: device})
}

// ParamTypes returns params as a slice, for an overload's declaration.
func ParamTypes(params ...column.TypeID) []column.TypeID { return params }

// CastContext says where a cast is allowed. Each context allows the casts of those before it.
type CastContext uint8

// The contexts.
const (
	Implicit CastContext = iota
	Assignment
	Explicit
)

// Fault is an error that device code raises, as fail(ctx, Name).
type Fault struct {
	Name string
	Err  *sqlerr.Error
}

// BaseSource defines the types that device bodies work with.
//
//go:embed base.cuh
var BaseSource string
