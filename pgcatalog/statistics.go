package pgcatalog

import (
	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

// statisticRelations show the planner's column statistics. Those that it does not collect are NULL.
var statisticRelations = []*systemRelation{
	{"pg_stats", 0, Declare(`schemaname name, tablename name, attname name, inherited bool, null_frac float4, avg_width int4,
		n_distinct float4, most_common_vals _text, most_common_freqs _float4, histogram_bounds _text, correlation float4,
		most_common_elems _text, most_common_elem_freqs _float4, elem_count_histogram _float4`), func(state *catalogState) []Row {
		readable := filter(state.objects.relations, func(r *relation) bool {
			return r.table != nil && r.table.Rows > r.table.Deleted &&
				state.session.Checker().HasPrivilege(auth.Object{Schema: r.schema.name, Relation: r.name}, rbac.Select)
		})
		return sliceutil.Map(listAttributes(state.session, readable), attribute.statisticsRow)
	}},
}

func (a attribute) statisticsRow() Row {
	table, size := a.relation.table, a.Type.ID.Size()
	stats, rows := table.Stats[a.number-1], float64(table.Rows)
	distinct := float64(stats.Distinct)
	if distinct > rows/10 {
		distinct /= -rows // A negative n_distinct is a fraction of the row count.
	}
	return Row{
		"schemaname": a.relation.schema.name, "tablename": table.Name, "attname": a.Name,
		"null_frac": float32(float64(stats.NullCount) / rows), "avg_width": valueOrNull(size > 0, size), "n_distinct": float32(distinct),
	}
}
