package decorrelate

import (
	"slices"

	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/builtincall"
	"github.com/gsqld/gsqld/planner/logical"
)

// domain is the set of distinct outer values of one dependent join.
type domain struct {
	columns *expr.ColumnAllocator
	env     *function.Env
	values  *logical.CTE
	outer   []*expr.Column
	// guarded is set if an operator that may fail must be joined with the domain even if it is
	// uncorrelated.
	guarded bool
}

func (d *domain) newScan() (logical.Node, []*expr.Column) {
	copies := d.columns.NewCopies(d.outer)
	return d.values.Scan(copies), copies
}

func (d *domain) isRequiredBy(n logical.Node) bool {
	return logical.ReadsAny(n, expr.SetOf(d.outer...)) || d.guarded && mayFailOrHaveSideEffects(n)
}

func (d *domain) newSubstitution(copies []*expr.Column) expr.Substitution {
	renamed := expr.Substitution{}
	for i, c := range d.outer {
		renamed[c.ID] = copies[i]
	}
	return renamed
}

// pushDown returns n's rows for every domain value, and the columns that hold that value.
func (d *domain) pushDown(n logical.Node) (logical.Node, []*expr.Column) {
	if !d.isRequiredBy(n) {
		values, copies := d.newScan()
		return &logical.Join{Left: n, Right: values}, copies
	}
	switch n := n.(type) {
	case *logical.Join:
		return d.pushDownJoin(n)
	case *logical.UnionAll:
		return d.pushDownUnion(n)
	case *logical.RecursiveCTE:
		return d.pushDownRecursion(n)
	}
	original := n.Inputs()[0]
	input, copies := d.pushDown(original)
	switch n := logical.MapExpressions(logical.WithInputs(n, input), d.newSubstitution(copies).Apply).(type) {
	case *logical.Aggregate:
		return d.groupByDomain(n, copies)
	case *logical.Sort:
		return input, copies
	case *logical.Window:
		return partitionByDomain(n, copies), copies
	case *logical.PartitionAggregate:
		return &logical.PartitionAggregate{Input: input, Keys: slices.Concat(copies, n.Keys), Aggregates: n.Aggregates}, copies
	case *logical.Limit:
		return d.limitPerValue(n, copies, logical.Ordering(original)), copies
	default:
		return n, copies
	}
}

func (d *domain) groupByDomain(n *logical.Aggregate, inputCopies []*expr.Column) (logical.Node, []*expr.Column) {
	keys := d.columns.NewCopies(inputCopies)
	grouped := &logical.Aggregate{
		Input: n.Input, Keys: append(expr.AssignColumns(keys, inputCopies), n.Keys...), Aggregates: slices.Clone(n.Aggregates),
	}
	if len(n.Keys) > 0 {
		return grouped, keys
	}
	// A scalar aggregate returns a row, with counts of 0, even for a value without input rows. A left
	// join with the domain restores those rows, which avoids the COUNT bug.
	var counts []expr.Assignment
	for i, a := range n.Aggregates {
		if a.Op == expr.Count {
			partial := d.columns.NewBigint(a.Column.Name)
			grouped.Aggregates[i].Column = partial
			counts = append(counts, expr.Assignment{Column: a.Column, Value: &expr.Coalesce{Args: []expr.Expr{partial, expr.Bigint(0)}}})
		}
	}
	values, copies := d.newScan()
	allValues := &logical.Join{Kind: logical.Left, Left: values, Right: grouped, Conditions: expr.EquateColumns(copies, keys)}
	return logical.NewProject(allValues, counts...), copies
}

// limitPerValue applies the limit separately to the rows of each domain value.
func (d *domain) limitPerValue(n *logical.Limit, copies []*expr.Column, order []expr.SortKey) logical.Node {
	order = slices.DeleteFunc(slices.Clone(order), func(key expr.SortKey) bool { return expr.SetOf(d.outer...).Has(key.Column) })
	row, first := d.columns.NewBigint("row"), d.columns.NewBigint("partition_start")
	rowNumber := builtincall.Resolve(d.env, "-", row, first)
	conditions := []expr.Expr{builtincall.Resolve(d.env, ">=", rowNumber, expr.Bigint(n.Offset))}
	if last := n.Offset + n.Count; n.Count != logical.NoLimit && last >= 0 {
		conditions = append(conditions, builtincall.Resolve(d.env, "<", rowNumber, expr.Bigint(last)))
	}
	positions := []expr.Position{{Column: row, Kind: expr.Row}, {Column: first, Kind: expr.RunStart}}
	return logical.NewFilter(partitionByDomain(&logical.Window{Input: n.Input, Keys: order, Positions: positions, OrdersOutput: true}, copies), conditions...)
}

// partitionByDomain returns n with the domain columns as its leading partition keys.
func partitionByDomain(n *logical.Window, copies []*expr.Column) logical.Node {
	window := *n
	window.Keys, window.PartitionKeys, window.Positions = prependSortKeys(copies, n.Keys), len(copies)+n.PartitionKeys, slices.Clone(n.Positions)
	for i := range window.Positions {
		window.Positions[i].Keys += len(copies)
	}
	return &window
}

// prependSortKeys returns ascending sort keys for columns, followed by keys.
func prependSortKeys(columns []*expr.Column, keys []expr.SortKey) []expr.SortKey {
	var first []expr.SortKey
	for _, c := range columns {
		first = append(first, expr.SortKey{Column: c})
	}
	return append(first, keys...)
}

// pushDownRecursion runs one recursion for all domain values. Each row of the working table carries its
// value.
func (d *domain) pushDownRecursion(n *logical.RecursiveCTE) (logical.Node, []*expr.Column) {
	step := logical.Transform(n.Branches[1].Root, func(node logical.Node) logical.Node {
		scan, ok := node.(*logical.WorkingTableScan)
		if !ok || scan.Table != n.Table {
			return node
		}
		domainColumns := d.columns.NewCopies(d.outer)
		return logical.NewFilter(&logical.WorkingTableScan{Table: n.Table, Columns: slices.Concat(scan.Columns, domainColumns)}, expr.EquateColumns(domainColumns, d.outer)...)
	})
	union, copies := d.pushDownUnion(logical.WithInputs(&n.UnionAll, n.Branches[0].Root, step).(*logical.UnionAll))
	return &logical.RecursiveCTE{UnionAll: *union, Table: n.Table, Distinct: n.Distinct}, copies
}

func (d *domain) pushDownUnion(n *logical.UnionAll) (*logical.UnionAll, []*expr.Column) {
	copies := d.columns.NewCopies(d.outer)
	union := &logical.UnionAll{Columns: slices.Concat(n.Columns, copies)}
	for _, branch := range n.Branches {
		root, domainColumns := d.pushDown(branch.Root)
		renamed, columns := d.newSubstitution(domainColumns), slices.Concat(branch.Columns, domainColumns)
		for i, c := range columns {
			columns[i] = renamed.Apply(c).(*expr.Column)
		}
		union.Branches = append(union.Branches, logical.Branch{Root: root, Columns: columns})
	}
	return union, copies
}

func (d *domain) pushDownJoin(n *logical.Join) (logical.Node, []*expr.Column) {
	join, needsRight := *n, d.isRequiredBy(n.Right)
	var copies, rightCopies []*expr.Column
	switch {
	case n.Lateral:
		join.Left, copies = d.pushDown(n.Left)
		join.Right = logical.Substitute(n.Right, d.newSubstitution(copies))
	case n.Kind == logical.Inner && needsRight && !d.isRequiredBy(n.Left):
		join.Right, copies = d.pushDown(n.Right)
	case n.Kind == logical.Full || needsRight:
		join.Left, copies = d.pushDown(n.Left)
		join.Right, rightCopies = d.pushDown(n.Right)
	default:
		join.Left, copies = d.pushDown(n.Left)
	}
	join.Conditions = expr.Map(n.Conditions, d.newSubstitution(copies).Apply)
	if rightCopies != nil {
		join.Conditions = append(expr.EquateColumns(copies, rightCopies), join.Conditions...)
	}
	if n.Kind != logical.Full {
		return &join, copies
	}
	coalesced := expr.AssignColumns(d.columns.NewCopies(copies), copies)
	merged := make([]*expr.Column, len(copies))
	for i := range coalesced {
		coalesced[i].Value, merged[i] = &expr.Coalesce{Args: []expr.Expr{copies[i], rightCopies[i]}}, coalesced[i].Column
	}
	return logical.NewProject(&join, coalesced...), merged
}
