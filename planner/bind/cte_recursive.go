package bind

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function/builtin"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/sql"
)

// workingTable is what the name of a recursive CTE refers to within its recursive term.
type workingTable struct {
	logical.WorkingTable
	fields []column.Field
	// rangeVar is in the recursive term's scope, so that a query that reads the working table counts as correlated.
	rangeVar rangeVar
	// reference is the one reference to the working table.
	reference *sql.TableRef
}

// bindRecursion binds a query of the form "seed UNION step". It reports false if step does not read the CTE.
func (c *cte) bindRecursion(union *sql.SetOperation) (build.Relation, bool) {
	b := c.queries.bindWith(c.Query.With)
	seed := c.renameColumns(b.bindProjected(union.Left))
	fields := sliceutil.Map(seed.Outputs, func(o build.Output) column.Field { return column.Field{Name: o.Name, Type: o.Value.Type()} })
	defer func() { c.working = nil }()
	for iteration := 0; ; iteration++ {
		c.working = &workingTable{WorkingTable: logical.WorkingTable{Name: c.Name}, fields: fields}
		step := b.withRangeVars("", &c.working.rangeVar).bindQuery(union.Right)
		if c.working.reference == nil {
			return build.Relation{}, false
		}
		c.checkRecursiveTerm(step, len(fields))
		if wider := c.widenFields(fields, step, iteration); !slices.Equal(wider, fields) {
			fields = wider
			continue
		}
		node := &logical.RecursiveCTE{Table: &c.working.WorkingTable, Distinct: !union.All}
		node.Columns = b.stmt.plan.NewColumns(fields)
		node.Branches = []logical.Branch{b.stmt.plan.ProjectAs(seed, fields), b.stmt.plan.ProjectAs(step, fields)}
		if node.Distinct {
			binderr.CheckKeys(node.Columns...)
		}
		return seed.WithColumns(logical.Branch{Root: node, Columns: node.Columns}), true
	}
}

// checkRecursiveTerm raises an error unless step has columnCount columns and reads the working table legally.
func (c *cte) checkRecursiveTerm(step build.Relation, columnCount int) {
	switch q := c.Query; {
	case q.OrderBy != nil, q.Limit != nil, q.Offset != nil:
		panic(binderr.At(c.Pos, sqlerr.FeatureNotSupported, "ORDER BY, LIMIT and OFFSET in a recursive query are not implemented"))
	case len(step.Outputs) != columnCount:
		panic(binderr.At(c.Pos, sqlerr.SyntaxError, "each UNION query must have the same number of columns"))
	}
	isScan := func(n logical.Node) bool {
		scan, ok := n.(*logical.WorkingTableScan)
		return ok && scan.Table == &c.working.WorkingTable
	}
	scanCount := 0
	logical.Walk(step.Root, func(n logical.Node) {
		join, isJoin := n.(*logical.Join)
		switch {
		case isScan(n):
			scanCount++
		case isJoin && join.Kind != logical.Inner && logical.AnyNode(join.Right, isScan),
			isJoin && join.Kind == logical.Full && logical.AnyNode(join.Left, isScan):
			panic(c.newInvalidReferenceError(c.working.reference, "within an outer join"))
		}
	})
	if scanCount == 0 {
		panic(c.newInvalidReferenceError(c.working.reference, "within a subquery"))
	}
}

// widenFields returns fields with types that also hold the values of step. A numeric whose scale grows with each
// iteration becomes unconstrained.
func (c *cte) widenFields(fields []column.Field, step build.Relation, iteration int) []column.Field {
	fields = slices.Clone(fields)
	for i, o := range step.Outputs {
		fieldType := &fields[i].Type
		common := c.queries.stmt.types.Unify("UNION", []expr.Expr{expr.Null(*fieldType), o.Value}, []sql.Expr{nil, o.Syntax})[0].Type()
		switch {
		case common.ID != fieldType.ID:
			panic(binderr.At(c.Pos, sqlerr.DatatypeMismatch, "recursive query %q column %d has type %s in non-recursive term but type %s overall",
				c.Name, i+1, fieldType, common).WithHint("Cast the output of the non-recursive term to the correct type."))
		case iteration > 0 && common.Scale > fieldType.Scale:
			common, _ = builtin.CommonType([]column.Type{common, column.Numeric.Type()})
		}
		*fieldType = common
	}
	return fields
}

// bindSelfReference returns the relation for a reference to the CTE within its own query.
func (c *cte) bindSelfReference(ref *sql.TableRef) build.Relation {
	switch w := c.working; {
	case slices.ContainsFunc(c.queries.outer.ctes, func(other *cte) bool { return other.bindSequence > c.bindSequence }):
		panic(binderr.At(ref.Name.Pos, sqlerr.FeatureNotSupported, "mutual recursion between WITH items is not implemented"))
	case c.findRecursiveUnion() == nil:
		panic(binderr.At(c.Pos, sqlerr.InvalidRecursion,
			"recursive query %q does not have the form non-recursive-term UNION [ALL] recursive-term", c.Name))
	case w == nil:
		panic(c.newInvalidReferenceError(ref, "within its non-recursive term"))
	case w.reference != nil && w.reference != ref:
		panic(c.newInvalidReferenceError(ref, "more than once"))
	default:
		w.reference = ref
		w.rangeVar.readCount++
		return build.NewRelation(&logical.WorkingTableScan{Table: &w.WorkingTable, Columns: c.queries.stmt.plan.NewColumns(w.fields)})
	}
}

// findRecursiveUnion returns the query's top-level UNION if the CTE may be recursive, and otherwise nil.
func (c *cte) findRecursiveUnion() *sql.SetOperation {
	if union, ok := c.Query.Body.(*sql.SetOperation); ok && union.Operator == sql.Union && c.Recursive {
		return union
	}
	return nil
}

func (c *cte) newInvalidReferenceError(ref *sql.TableRef, location string) *sqlerr.Error {
	return binderr.At(ref.Name.Pos, sqlerr.InvalidRecursion, "recursive reference to query %q must not appear %s", c.Name, location)
}

// checkNotRecursive raises an error for an aggregate query whose rangeVars include a working table.
func checkNotRecursive(rangeVars []*rangeVar) {
	if slices.ContainsFunc(rangeVars, func(t *rangeVar) bool { return t.isWorkingTable }) {
		panic(sqlerr.New(sqlerr.InvalidRecursion, "aggregate functions are not allowed in a recursive query's recursive term"))
	}
}
