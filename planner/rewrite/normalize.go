package rewrite

import (
	"context"
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/planner/logical"
)

// Normalize applies the normalizing rules, with the tables' statistics hidden. The result has no
// subqueries, has its predicates pushed down, and is independent of the tables' rows. Apply accepts the
// result, or any subtree of it.
func Normalize(ctx context.Context, q logical.Query, env *function.Env) (logical.Query, error) {
	mask := statisticsMask{}
	rules := slices.Concat(
		[]rule{{"hide statistics", normalizing | beforeUnnesting, mask.maskStatistics}},
		listRules(ctx, q, Options{Functions: env}),
		[]rule{{"restore statistics", normalizing, mask.restore}},
	)
	// The gpuOnly rules apply too: like the GPU's atomic operations, shards can only add partial results.
	return applyRules(ctx, q, rules, func(r rule) bool { return !r.has(normalizing) })
}

// statisticsMask maps a placeholder table, whose statistics prove nothing, to the table that it replaces.
type statisticsMask map[*catalog.Table]*catalog.Table

func (m statisticsMask) maskStatistics(root logical.Node) logical.Node {
	return mapTables(root, func(table *catalog.Table) *catalog.Table {
		placeholder := &catalog.Table{Columns: table.Columns, Rows: 1, Stats: make([]catalog.Stats, len(table.Stats))}
		for i := range placeholder.Stats {
			placeholder.Stats[i].NullCount = 1
		}
		m[placeholder] = table
		return placeholder
	})
}

func (m statisticsMask) restore(root logical.Node) logical.Node {
	return mapTables(root, func(placeholder *catalog.Table) *catalog.Table { return m[placeholder] })
}

func mapTables(root logical.Node, change func(*catalog.Table) *catalog.Table) logical.Node {
	return logical.Transform(root, func(n logical.Node) logical.Node {
		if scan, ok := n.(*logical.Scan); ok {
			changed := *scan
			changed.Table = change(scan.Table)
			return &changed
		}
		return n
	})
}
