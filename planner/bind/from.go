package bind

import (
	"cmp"
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/sql"
)

// fromBinder binds the FROM clause of a query.
type fromBinder struct {
	stmt *statement
	// queries binds the clause's subqueries, and has the query's outer scope.
	queries queryBinder
}

// fromItem is a bound FROM item.
type fromItem struct {
	root logical.Node
	// rangeVars are those that the item makes visible. The last has the item's own columns.
	rangeVars []*rangeVar
	// lateralJoin, if set, returns the lateral cross join of input with the item, without a join operator.
	lateralJoin func(input logical.Node) logical.Node
}

func (f fromItem) columns() []attribute { return f.rangeVars[len(f.rangeVars)-1].columns }

// bindClause returns the cross join of items.
func (b fromBinder) bindClause(items []sql.From) fromItem {
	if len(items) == 0 {
		return fromItem{root: b.stmt.plan.NewSingleRow()}
	}
	all := b.bindItem(items[0], nil)
	for _, item := range items[1:] {
		next, lateral := b.bindItemAfter(all, item, nil)
		all = fromItem{root: buildCrossJoin(all, next, lateral), rangeVars: concatRangeVars(all.rangeVars, next.rangeVars)}
	}
	return all
}

// bindItemAfter binds an item that may refer to left, and reports whether it does.
func (b fromBinder) bindItemAfter(left fromItem, item sql.From, preceding []*rangeVar) (_ fromItem, lateral bool) {
	before := sumReadCounts(left.rangeVars)
	right := b.bindItem(item, slices.Concat(preceding, left.rangeVars))
	return right, sumReadCounts(left.rangeVars) != before
}

func buildCrossJoin(left, right fromItem, lateral bool) logical.Node {
	if lateral && right.lateralJoin != nil {
		return right.lateralJoin(left.root)
	}
	return &logical.Join{Kind: logical.Inner, Left: left.root, Right: right.root, Lateral: lateral}
}

// maxRangeVars limits one FROM clause, whose items become a tree of that height.
const maxRangeVars = 1000

// concatRangeVars returns left followed by right, or raises an error if a name occurs in both.
func concatRangeVars(left, right []*rangeVar) []*rangeVar {
	if len(left)+len(right) > maxRangeVars {
		panic(sqlerr.New(sqlerr.StatementTooComplex, "a FROM clause can have at most %d tables", maxRangeVars))
	}
	for _, t := range right {
		if t.name != "" && slices.ContainsFunc(left, func(other *rangeVar) bool { return other.name == t.name }) {
			panic(sqlerr.New(sqlerr.DuplicateAlias, "table name %q specified more than once", t.name))
		}
	}
	return slices.Concat(left, right)
}

// bindItem binds one FROM item. A lateral item can see the preceding range variables.
func (b fromBinder) bindItem(item sql.From, preceding []*rangeVar) fromItem {
	switch item := item.(type) {
	case *sql.TableRef:
		return b.bindTableSample(b.bindTableRef(item), item.Sample)
	case *sql.DerivedTable:
		queries := b.queries
		if item.Lateral {
			queries = queries.withRangeVars("FROM clause of their own query level", preceding...)
		}
		return b.newFromItem(queries.bindQuery(item.Query), item.Alias)
	case *sql.FunctionRef:
		return newTableFunctionBinder(b.queries, preceding).bindFunctionRef(item)
	default:
		return b.bindJoin(item.(*sql.Join), preceding)
	}
}

// newFromItem returns r as a FROM item. A column that r outputs more than once is copied, because
// GROUP BY and DISTINCT identify an attribute by its column.
func (b fromBinder) newFromItem(r build.Relation, alias sql.Alias) fromItem {
	branch := b.stmt.plan.ProjectOutputs(r)
	columns := make([]attribute, len(r.Outputs))
	var seen expr.Set
	var copies []expr.Assignment
	for i, o := range r.Outputs {
		c := branch.Columns[i]
		if seen.Has(c) {
			copied := b.stmt.plan.Assign(o.Name, c)
			b.stmt.origins[copied.Column], b.stmt.recordFields[copied.Column] = b.stmt.origins[c], b.stmt.recordFields[c]
			copies, c = append(copies, copied), copied.Column
		}
		seen.Add(c)
		columns[i] = attribute{name: o.Name, column: c}
	}
	return fromItem{root: build.Project(branch.Root, copies), rangeVars: []*rangeVar{newRangeVar(columns, alias)}}
}

// newRangeVar returns a range variable for columns, renamed by alias.
func newRangeVar(columns []attribute, alias sql.Alias) *rangeVar {
	if len(alias.Columns) > len(columns) {
		panic(sqlerr.New(sqlerr.InvalidColumnReference, "table %q has %d columns available but %d columns specified",
			alias.Name, len(columns), len(alias.Columns)))
	}
	t := &rangeVar{name: alias.Name, columns: slices.Clone(columns)}
	for i := range t.columns {
		if t.columns[i].tableName = alias.Name; i < len(alias.Columns) {
			t.columns[i].name = alias.Columns[i]
		}
	}
	return t
}

// bindTableRef binds the name of a CTE, table, view or system relation.
func (b fromBinder) bindTableRef(ref *sql.TableRef) fromItem {
	alias := sql.Alias{Name: cmp.Or(ref.Alias.Name, ref.Name.Name), Columns: ref.Alias.Columns}
	if cte := b.queries.outer.findCTE(ref.Name); cte != nil {
		result := b.newFromItem(cte.bindReference(ref), alias)
		result.rangeVars[0].isWorkingTable = cte.working != nil
		return result
	}
	var r build.Relation
	var schema string
	var oid, catalogOID uint32
	switch found := b.stmt.relations.resolve(b.stmt.relations.getCurrentName(ref.Name)).(type) {
	case *catalog.Table:
		b.stmt.relations.recordDependency(found.ID)
		b.stmt.relations.recordAccess(found, "SELECT")
		schema, oid = found.Schema, catalog.OID(found.ID)
		scan := b.stmt.plan.ScanTable(found)
		b.stmt.relations.notifyScan(found, scan.Columns)
		if r = build.NewRelation(scan); b.stmt.widening.Original != nil {
			columns := slices.Clone(scan.Columns)
			r = r.WithColumns(logical.Branch{Root: b.stmt.restoreOriginalScales(scan, found, columns), Columns: columns})
		}
	case *catalog.View:
		b.stmt.relations.recordDependency(found.ID)
		b.stmt.relations.recordAccess(found, "SELECT")
		r, schema, oid = b.expandView(found, ref.Name.Pos), found.Schema, catalog.OID(found.ID)
	case *catalog.VirtualTable:
		r, schema, catalogOID = b.stmt.plan.ScanVirtual(found), "pg_catalog", found.OID
	}
	r = b.stmt.relations.restoreViewColumns(r, ref.Name)
	result := b.newFromItem(r, alias)
	for i := 0; oid != 0 && i < len(r.Outputs); i++ {
		b.stmt.origins[result.columns()[i].column] = column.Origin{Table: oid, Column: uint16(i + 1)}
	}
	if scan, ok := r.Root.(*logical.Scan); ok {
		markPrimaryKey(result.rangeVars[0], scan)
	}
	if catalogOID != 0 {
		tableOID := b.stmt.plan.Assign("tableoid", fold.Const(column.IntValue(column.OID, int64(catalogOID))))
		result.root = build.Project(result.root, []expr.Assignment{tableOID})
		result.rangeVars[0].systemColumns = []attribute{{tableName: alias.Name, name: "tableoid", column: tableOID.Column}}
	}
	if ref.Alias.Name == "" {
		result.rangeVars[0].schema = cmp.Or(ref.Name.Schema, schema)
	}
	return result
}

// bindTableSample samples each row of item independently, also for the method SYSTEM, whose block size is unspecified.
func (b fromBinder) bindTableSample(item fromItem, percentage sql.Expr) fromItem {
	if percentage == nil {
		return item
	}
	if _, stored := item.root.(*logical.Scan); !stored {
		panic(sqlerr.New(sqlerr.FeatureNotSupported, "TABLESAMPLE clause can only be applied to tables"))
	}
	exprs := b.queries.newExprBinder("TABLESAMPLE")
	percent := exprs.bindConstant(percentage, func() expr.Expr {
		return exprs.bindAs(percentage, exprs.scope.clause, column.Float4, function.Assignment)
	})
	if percent.Null && !b.stmt.types.IsDescribing() || !(percent.Float >= 0 && percent.Float <= 100) {
		panic(sqlerr.New(sqlerr.InvalidTablesampleArgument, "sample percentage must be between 0 and 100"))
	}
	item.root = build.Filter(item.root, b.stmt.funcs.Call("<", b.stmt.funcs.Call("random"), fold.Float8(percent.Float/100)))
	return item
}

// markPrimaryKey records the primary key of scan's table in the attributes of t.
func markPrimaryKey(t *rangeVar, scan *logical.Scan) {
	for _, key := range scan.Table.Keys {
		if key.Primary {
			columns := sliceutil.Map(key.Columns, func(i int) *expr.Column { return scan.Columns[i] })
			for i := range t.columns {
				t.columns[i].primaryKey = columns
			}
		}
	}
}
