package shard

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/function/builtin"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/logical"
)

// Fields returns the columns of an intermediate step's result. Their types survive a round trip through
// Arrow.
func (step *Step) Fields() []column.Field {
	var fields []column.Field
	for i, c := range step.output {
		fields = append(fields, column.Field{Name: fmt.Sprint("c", i+1), Type: toTransportType(c.T)})
	}
	if fields == nil { // Only the number of rows matters.
		return []column.Field{catalog.Field("c1", column.Bool)}
	}
	return fields
}

func toTransportType(t column.Type) column.Type {
	switch t.ID {
	case column.Numeric:
		return column.NumericType(column.MaxDigits, int(t.Scale))
	case column.Bool, column.Int2, column.Int4, column.Int8, column.Float4, column.Float8, column.Bytea,
		column.Date, column.Time, column.Timestamp, column.TimestampTZ, column.Interval:
		return t.ID.Type()
	default:
		return column.Text.Type()
	}
}

// Query returns a step as a query to plan. inputs has the result of each of its Inputs, by number.
func (p *Plan) Query(step *Step, inputs map[int]*catalog.Table) (_ logical.Query, err error) {
	defer sqlerr.Catch(&err)
	a := inputResolver{p, inputs, map[*logical.CTE]*logical.CTE{}}
	q := logical.Query{Root: a.resolveTree(step.root), Output: step.output, Columns: p.columns}
	if step.Number == len(p.Steps) {
		return q, nil
	}
	var transported []expr.Assignment
	for i, field := range step.Fields() {
		value := expr.Bool(true)
		if i < len(step.output) {
			value = a.convert(step.output[i], field.Type)
		}
		transported = append(transported, expr.Assignment{Column: p.columns.New(field.Name, field.Type), Value: value})
	}
	q.Root = logical.NewProject(q.Root, transported...)
	q.Output = generic.Map(transported, func(a expr.Assignment) *expr.Column { return a.Column })
	return q, nil
}

// inputResolver replaces each stepScan with a scan of the table that holds that step's result.
type inputResolver struct {
	*Plan
	inputs       map[int]*catalog.Table
	resolvedCTEs map[*logical.CTE]*logical.CTE
}

func (a inputResolver) resolveTree(root logical.Node) logical.Node {
	return logical.Transform(root, func(n logical.Node) logical.Node {
		switch n := n.(type) {
		case *stepScan:
			return a.resolveStepScan(n)
		case *logical.CTEScan:
			if source := n.Source; a.resolvedCTEs[source] == nil {
				a.resolvedCTEs[source] = &logical.CTE{Name: source.Name, Branch: logical.Branch{Root: a.resolveTree(source.Root), Columns: source.Columns}}
			}
			return &logical.CTEScan{Source: a.resolvedCTEs[n.Source], Columns: n.Columns, Indexes: n.Indexes}
		default:
			return n
		}
	})
}

// resolveStepScan defines the pruned columns as NULL.
func (a inputResolver) resolveStepScan(n *stepScan) logical.Node {
	table, fields := a.inputs[n.step.Number], n.step.Fields()
	if !slices.EqualFunc(table.Fields(), fields, func(actual, expected column.Field) bool { return actual.Type == expected.Type }) {
		panic(sqlerr.New(sqlerr.DatatypeMismatch, "table %q does not have the columns of step %d's result", table.Name, n.step.Number))
	}
	scan := &logical.Scan{Table: table}
	values := map[expr.ID]expr.Expr{}
	for i, c := range n.step.output {
		scan.Columns, scan.Indexes = append(scan.Columns, a.columns.New(c.Name, fields[i].Type)), append(scan.Indexes, i)
		values[c.ID] = a.convert(scan.Columns[i], c.T)
	}
	assignments := make([]expr.Assignment, len(n.columns))
	for i, c := range n.step.root.Output() {
		assignments[i] = expr.Assignment{Column: n.columns[i], Value: cmp.Or(values[c.ID], expr.Null(c.T))}
	}
	return logical.NewProject(scan, assignments...)
}

// convert casts c between a type and its transport type.
func (a inputResolver) convert(c *expr.Column, to column.Type) expr.Expr {
	if c.T == to {
		return c
	}
	cast := &function.Function{Name: function.CastName, Args: []column.Type{c.T}, Result: to, BinaryCoercible: true, Monotone: true}
	if c.T.ID != to.ID {
		var err error
		if cast, err = builtin.Cast(a.env, c.T, to, function.Explicit); err != nil {
			panic(newUnsupportedError("%s", err))
		}
	}
	return &expr.Call{Func: cast, Args: []expr.Expr{c}}
}
