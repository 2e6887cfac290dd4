package logical

import (
	"slices"

	"github.com/gsqld/gsqld/planner/expr"
)

func (n *Scan) Inputs() []Node        { return nil }
func (n *VirtualScan) Inputs() []Node { return nil }
func (n *Series) Inputs() []Node      { return nil }
func (n *CTEScan) Inputs() []Node     { return nil }
func (n *Filter) Inputs() []Node      { return []Node{n.Input} }
func (n *Project) Inputs() []Node     { return []Node{n.Input} }
func (n *Expand) Inputs() []Node      { return []Node{n.Input} }
func (n *Aggregate) Inputs() []Node   { return []Node{n.Input} }
func (n *Sort) Inputs() []Node        { return []Node{n.Input} }
func (n *Limit) Inputs() []Node       { return []Node{n.Input} }
func (n *Join) Inputs() []Node        { return []Node{n.Left, n.Right} }

func (n *UnionAll) Inputs() []Node {
	inputs := make([]Node, len(n.Branches))
	for i, branch := range n.Branches {
		inputs[i] = branch.Root
	}
	return inputs
}

func (n *Scan) Output() []*expr.Column {
	if n.Position == nil {
		return n.Columns
	}
	return append(slices.Clip(n.Columns), n.Position)
}

func (n *VirtualScan) Output() []*expr.Column { return n.Columns }
func (n *Series) Output() []*expr.Column      { return []*expr.Column{n.Index} }
func (n *CTEScan) Output() []*expr.Column     { return n.Columns }
func (n *Filter) Output() []*expr.Column      { return n.Input.Output() }
func (n *Expand) Output() []*expr.Column      { return appendColumns(n.Input.Output(), n.Index) }
func (n *Sort) Output() []*expr.Column        { return n.Input.Output() }
func (n *Limit) Output() []*expr.Column       { return n.Input.Output() }
func (n *UnionAll) Output() []*expr.Column    { return n.Columns }

func (n *Project) Output() []*expr.Column {
	return appendColumns(n.Input.Output(), listAssignedColumns(n.Assignments)...)
}

func (n *Aggregate) Output() []*expr.Column {
	return appendColumns(listAssignedColumns(n.Keys), listAggregateColumns(n.Aggregates)...)
}

func (n *Join) Output() []*expr.Column {
	switch n.Kind {
	case Semi, Anti:
		return n.Left.Output()
	case Mark:
		return appendColumns(n.Left.Output(), n.Mark)
	default:
		return appendColumns(n.Left.Output(), n.Right.Output()...)
	}
}

func appendColumns(columns []*expr.Column, more ...*expr.Column) []*expr.Column {
	return slices.Concat(columns, more)
}

func listAggregateColumns(aggregates []expr.Aggregate) []*expr.Column {
	columns := make([]*expr.Column, len(aggregates))
	for i, aggregate := range aggregates {
		columns[i] = aggregate.Column
	}
	return columns
}

func listAssignedColumns(assignments []expr.Assignment) []*expr.Column {
	columns := make([]*expr.Column, len(assignments))
	for i, assignment := range assignments {
		columns[i] = assignment.Column
	}
	return columns
}
