package build

import (
	"slices"

	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/sql"
)

// Relation is a bound query. Its outputs are expressions over Root that are not yet projected, because an
// enclosing UNION or INSERT may still determine the types of the untyped ones.
type Relation struct {
	Root    logical.Node
	Outputs []Output
}

// Output is one result column of a Relation.
type Output struct {
	Name  string
	Value expr.Expr
	// Syntax is the expression in the statement's text, or nil.
	Syntax sql.Expr
}

// NewRelation returns the relation of all of node's columns, under their own names.
func NewRelation(node logical.Node) Relation {
	return Relation{Root: node, Outputs: sliceutil.Map(node.Output(), func(c *expr.Column) Output { return Output{Name: c.Name, Value: c} })}
}

// OutputValues returns the expressions of outputs.
func OutputValues(outputs []Output) []expr.Expr {
	return sliceutil.Map(outputs, func(o Output) expr.Expr { return o.Value })
}

// WithColumns returns a relation with r's output names and with branch's root and columns.
func (r Relation) WithColumns(branch logical.Branch) Relation {
	r.Root, r.Outputs = branch.Root, slices.Clone(r.Outputs)
	for i := range r.Outputs {
		r.Outputs[i].Value = branch.Columns[i]
	}
	return r
}

// Project returns input extended with assignments, if there are any.
func Project(input logical.Node, assignments []expr.Assignment) logical.Node {
	if len(assignments) == 0 {
		return input
	}
	return &logical.Project{Input: input, Assignments: assignments}
}

// Filter returns the rows of input that satisfy condition.
func Filter(input logical.Node, condition expr.Expr) logical.Node {
	return &logical.Filter{Input: input, Conditions: SplitConjuncts(condition)}
}

// SplitConjuncts returns the operands of the nested ANDs in e.
func SplitConjuncts(e expr.Expr) []expr.Expr {
	if and, ok := e.(*expr.And); ok {
		return slices.Concat(sliceutil.Map(and.Args, SplitConjuncts)...)
	}
	return []expr.Expr{e}
}
