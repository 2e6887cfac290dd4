// Package build constructs logical operators and scalar expressions from parts that are already bound.
// It resolves no names. PlanBuilder is shared by a statement, and ExprBuilder belongs to one clause.
package build

import (
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/coerce"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/bind/overload"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// PlanBuilder constructs logical operators, and allocates the columns that they define.
type PlanBuilder struct {
	Columns *expr.ColumnAllocator
	Types   *coerce.Coercer
	Funcs   *overload.Resolver
}

// Assign returns the assignment of value to a new column.
func (b *PlanBuilder) Assign(name string, value expr.Expr) expr.Assignment {
	return expr.Assignment{Column: b.Columns.New(name, value.Type()), Value: value}
}

// CopyColumns returns new columns with the names and types of columns.
func (b *PlanBuilder) CopyColumns(columns []*expr.Column) []*expr.Column {
	return sliceutil.Map(columns, func(c *expr.Column) *expr.Column { return b.Columns.New(c.Name, c.T) })
}

// NewColumns returns a new column for each of fields.
func (b *PlanBuilder) NewColumns(fields []column.Field) []*expr.Column {
	return sliceutil.Map(fields, func(f column.Field) *expr.Column { return b.Columns.New(f.Name, f.Type) })
}

// NewBigintColumn returns a new column of type bigint.
func (b *PlanBuilder) NewBigintColumn(name string) *expr.Column {
	return b.Columns.New(name, column.Int8.Type())
}

// NewSingleRow returns an operator that produces one row.
func (b *PlanBuilder) NewSingleRow() logical.Node {
	return &logical.Series{Count: 1, Index: b.NewBigintColumn("row")}
}

// ScanTable returns a scan of all columns of t.
func (b *PlanBuilder) ScanTable(t *catalog.Table) *logical.Scan {
	return &logical.Scan{Table: t, Columns: b.NewColumns(t.Fields()), Indexes: sliceutil.Indexes(len(t.Columns))}
}

// ScanVirtual returns a scan of all columns of v.
func (b *PlanBuilder) ScanVirtual(v *catalog.VirtualTable) Relation {
	return NewRelation(&logical.VirtualScan{Relation: v, Columns: b.NewColumns(v.Fields), Indexes: sliceutil.Indexes(len(v.Fields))})
}

// ProjectOutputs computes r's outputs into columns. Untyped outputs become text.
func (b *PlanBuilder) ProjectOutputs(r Relation) logical.Branch {
	available := map[expr.Expr]*expr.Column{}
	for _, c := range r.Root.Output() {
		available[c] = c
	}
	var assignments []expr.Assignment
	columns := sliceutil.Map(r.Outputs, func(o Output) *expr.Column {
		if available[o.Value] == nil {
			assignments = append(assignments, b.Assign(o.Name, b.Types.DefaultToText(o.Value)))
			available[o.Value] = assignments[len(assignments)-1].Column
		}
		return available[o.Value]
	})
	return logical.Branch{Root: Project(r.Root, assignments), Columns: columns}
}

// ProjectAs is ProjectOutputs after assignment casts to the types of fields.
func (b *PlanBuilder) ProjectAs(r Relation, fields []column.Field) logical.Branch {
	r.Outputs = slices.Clone(r.Outputs)
	for i, o := range r.Outputs {
		value, err := b.Types.Convert(o.Value, fields[i].Type, function.Assignment)
		binderr.Check(err, binderr.StartOf(o.Syntax))
		r.Outputs[i].Value = value
	}
	return b.ProjectOutputs(r)
}

// Distinct groups input by all of its columns, and computes aggregates for each group.
func (b *PlanBuilder) Distinct(input logical.Branch, aggregates ...expr.Aggregate) logical.Branch {
	node := &logical.Aggregate{Input: input.Root, Aggregates: aggregates}
	keys := map[*expr.Column]*expr.Column{}
	columns := sliceutil.Map(input.Columns, func(c *expr.Column) *expr.Column {
		if keys[c] == nil {
			node.Keys = append(node.Keys, b.Assign(c.Name, c))
			keys[c] = node.Keys[len(node.Keys)-1].Column
		}
		return keys[c]
	})
	for i := range node.Keys {
		b.NormalizeGroupKey(node, i)
	}
	if len(columns) == 0 {
		// Without a key there would be a group even for no rows.
		node.Keys = []expr.Assignment{b.Assign("key", expr.Bool(true))}
	}
	return logical.Branch{Root: node, Columns: columns}
}

// NormalizeGroupKey checks the type of node.Keys[index]. It replaces a jsonb key by its canonical form, so that
// 1.0 and 1.00 form one group, and the key's column then holds one of the group's values.
func (b *PlanBuilder) NormalizeGroupKey(node *logical.Aggregate, index int) {
	key := node.Keys[index]
	if key.Value.Type().ID != column.JSONB {
		binderr.CheckKeys(key.Column)
		return
	}
	node.Keys[index] = b.Assign("key", b.Funcs.Resolve("=", 0, key.Value, key.Value).Args[0])
	node.Aggregates = append(node.Aggregates, expr.Aggregate{Column: key.Column, Op: expr.Min, Arg: key.Value})
}

// AddAggregate returns the column, of type t, of the aggregate next. It appends next to aggregates unless an
// equal one is there.
func (b *PlanBuilder) AddAggregate(aggregates *[]expr.Aggregate, next expr.Aggregate, t column.Type) expr.Expr {
	if index := slices.IndexFunc(*aggregates, next.Equal); index >= 0 {
		return (*aggregates)[index].Column
	}
	next.Column = b.Columns.New(next.Op.String(), t)
	*aggregates = append(*aggregates, next)
	return next.Column
}

// BuildArraySubquery returns ARRAY(r), for a relation of one column.
func (b *PlanBuilder) BuildArraySubquery(r Relation, pos int) expr.Expr {
	element := r.Outputs[0].Value
	binderr.CheckArrayElement(element, pos)
	node, t := &logical.Aggregate{Input: r.Root}, element.Type().Array()
	list := expr.Aggregate{Op: expr.List, Arg: element, SecondArg: expr.Bool(true), Order: logical.Ordering(r.Root)}
	if sort, ok := r.Root.(*logical.Sort); ok {
		node.Input = sort.Input
	}
	array := b.AddAggregate(&node.Aggregates, list, t)
	return &logical.Subquery{Kind: logical.Scalar, Root: node, Value: fold.Coalesce(array, fold.Const(column.Value{Type: t}))}
}
