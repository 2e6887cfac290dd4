package pgcatalog

import (
	"fmt"
	"strings"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/function/text"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

// index is one that CREATE INDEX declared, or that PostgreSQL would keep for a key.
type index struct {
	*relation
	tableRelation *relation
	// attributeNumbers are the one-based indexes of its columns in the table.
	attributeNumbers []int
	unique, primary  bool
}

// The kinds of constraint, as pg_constraint has them.
const (
	primaryKeyConstraint = "p"
	uniqueConstraint     = "u"
	checkConstraint      = "c"
)

type constraint struct {
	oid              uint32
	name, kind       string
	tableRelation    *relation
	attributeNumbers []int
	// index is nil for a check, and condition is empty for a key.
	index     *index
	condition string
}

// constraintRelations list the indexes and constraints.
var constraintRelations = []*systemRelation{
	{"pg_index", 2610, Declare(`indexrelid oid, indrelid oid, indnatts int2, indnkeyatts int2, indisunique bool,
		indnullsnotdistinct bool, indisprimary bool, indisexclusion bool, indimmediate bool=t, indisclustered bool,
		indisvalid bool=t, indcheckxmin bool, indisready bool=t, indislive bool=t, indisreplident bool, indkey int2vector,
		indcollation oidvector, indclass oidvector, indoption int2vector, indexprs pg_node_tree, indpred pg_node_tree`),
		func(state *catalogState) []Row { return sliceutil.Map(state.objects.listIndexes(), (*index).row) }},
	{"pg_constraint", constraintsOID, Declare(`oid oid, conname name, connamespace oid, contype char, condeferrable bool, condeferred bool,
		convalidated bool=t, conrelid oid, contypid oid, conindid oid, conparentid oid, confrelid oid, confupdtype char= ,
		confdeltype char= , confmatchtype char= , conislocal bool=t, coninhcount int4=0, connoinherit bool, conkey _int2,
		confkey _int2, conpfeqop _oid, conppeqop _oid, conffeqop _oid, confdelsetcols _int2, conexclop _oid, conbin pg_node_tree`),
		func(state *catalogState) []Row {
			return sliceutil.Map(listConstraints(state.objects.relations), (*constraint).row)
		}},
}

func toAttributeNumbers(columns []int) []int {
	return sliceutil.Map(columns, func(c int) int { return c + 1 })
}

func listConstraints(relations []*relation) (all []*constraint) {
	for _, r := range relations {
		all = append(all, r.constraints...)
	}
	return all
}

func (r *relation) countChecks() int {
	return len(filter(r.constraints, func(c *constraint) bool { return c.kind == checkConstraint }))
}

func (i *index) row() Row {
	return Row{
		"indexrelid": i.oid, "indrelid": i.tableRelation.oid, "indnatts": len(i.columns), "indnkeyatts": len(i.columns),
		"indisunique": i.unique, "indisprimary": i.primary, "indkey": i.attributeNumbers, "indoption": make([]int, len(i.columns)),
		"indcollation": sliceutil.Map(i.columns, func(c catalog.Column) uint32 { return getCollationOID(c.Type.ID) }),
		"indclass":     sliceutil.Map(i.columns, func(c catalog.Column) uint32 { return getOperatorClassOID(c.Type.ID) }),
	}
}

func (i *index) formatColumnList() string {
	return strings.Join(sliceutil.Map(i.columns, func(c catalog.Column) string { return text.QuoteIdentifier(c.Name) }), ", ")
}

// formatDefinition returns the CREATE INDEX, given the table's name.
func (i *index) formatDefinition(table string) string {
	return fmt.Sprintf("CREATE %sINDEX %s ON %s USING btree (%s)", ifElse(i.unique, "UNIQUE ", ""), text.QuoteIdentifier(i.name), table, i.formatColumnList())
}

func (c *constraint) row() Row {
	row := Row{
		"oid": c.oid, "conname": c.name, "connamespace": c.tableRelation.schema.oid, "contype": c.kind, "conrelid": c.tableRelation.oid,
		"conkey": valueOrNull(len(c.attributeNumbers) > 0, c.attributeNumbers), "conbin": valueOrNull(c.kind == checkConstraint, "("+c.condition+")"),
	}
	if c.index != nil {
		row["conindid"], row["connoinherit"] = c.index.oid, true
	}
	return row
}

func (c *constraint) sqlKind() string {
	return map[string]string{primaryKeyConstraint: "PRIMARY KEY", uniqueConstraint: "UNIQUE", checkConstraint: "CHECK"}[c.kind]
}

func (c *constraint) formatDefinition(pretty bool) string {
	if c.index == nil {
		return "CHECK (" + ifElse(pretty, c.condition, "("+c.condition+")") + ")"
	}
	return c.sqlKind() + " (" + c.index.formatColumnList() + ")"
}
