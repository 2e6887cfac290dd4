package coerce

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

// maxParams is the number of parameters that the wire protocol can carry.
const maxParams = 65535

// Params are a statement's parameters.
type Params struct {
	// Types are the declared types. While describing, those that are Unknown or missing are inferred
	// in place.
	Types []column.Type
	// Values is nil while the statement is being described, and the resulting tree must not be run.
	// A value of type Unknown is parsed like a quoted literal.
	Values []column.Value
}

// IsDescribing reports whether the statement is bound only to infer its types, without parameter values.
func (c *Coercer) IsDescribing() bool { return c.Params != nil && c.Params.Values == nil }

// declareParam checks the number of p and, while describing, extends Params.Types to include it.
func (c *Coercer) declareParam(p *sql.Param) {
	params, i := c.Params, p.Number-1
	if params == nil || i < 0 || i >= maxParams || params.Values != nil && i >= len(params.Values) {
		panic(binderr.At(p.Position(), sqlerr.UndefinedParameter, "there is no parameter $%d", p.Number))
	}
	if params.Values != nil {
		return
	}
	for len(params.Types) <= i {
		params.Types = append(params.Types, column.Unknown.Type())
	}

}

// BindParam returns the value of p, which is NULL while describing.
func (c *Coercer) BindParam(p *sql.Param) expr.Expr {
	c.declareParam(p)
	if params, i := c.Params, p.Number-1; params.Values != nil {
		switch value := params.Values[i]; {
		case value.Type.ID == column.Unknown:
		case value.Null:
			return fold.NullOf(value.Type.ID)
		default:
			return c.resolveAliases(value, p.Position())
		}
		return &fold.Untyped{Value: params.Values[i], Pos: p.Position()}
	}
	return c.ApplyInferredType(&fold.Untyped{Value: column.Value{Null: true}, Param: p.Number, Pos: p.Position()})
}

// ApplyInferredType gives e, if it is an untyped parameter, the type inferred for it so far.
func (c *Coercer) ApplyInferredType(e expr.Expr) expr.Expr {
	if u, ok := e.(*fold.Untyped); ok && u.Param > 0 && c.Params.Types[u.Param-1].ID != column.Unknown {
		return fold.NullOf(c.Params.Types[u.Param-1].ID)
	}
	return e
}

// CheckParamTypes raises an error if describing has left a parameter without a type.
func (c *Coercer) CheckParamTypes() {
	if !c.IsDescribing() {
		return
	}
	for i, t := range c.Params.Types {
		if t.ID == column.Unknown {
			panic(sqlerr.New(sqlerr.IndeterminateDatatype, "could not determine data type of parameter $%d", i+1))
		}
	}
}
