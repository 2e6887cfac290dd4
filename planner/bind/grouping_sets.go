package bind

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

// PostgreSQL's limits.
const (
	maxGroupingSets = 4096
	maxCubeElements = 12
	maxGroupingArgs = 31
)

// keySet is a grouping set: the indexes of its keys, ascending.
type keySet []int

// groupingSets is a GROUP BY with several sets of keys.
type groupingSets struct {
	// all has the empty sets first.
	all []keySet
	// inputSetID holds the number of the set that an input row belongs to, and outputSetID that of a group.
	inputSetID, outputSetID *expr.Column
}

// expandSets binds an item of GROUP BY, and returns the grouping sets that it denotes.
func (g *groupBinder) expandSets(item sql.Expr, targets []sql.Target) (sets []keySet) {
	set, ok := item.(*sql.GroupingSet)
	if !ok {
		return []keySet{{g.addKey(item, targets)}}
	}
	if set.Kind == sql.Cube && len(set.Items) > maxCubeElements {
		panic(binderr.At(set.Position(), sqlerr.TooManyColumns, "CUBE is limited to %d elements", maxCubeElements))
	}
	if set.Kind != sql.Sets {
		sets = []keySet{nil}
	}
	for _, item := range set.Items {
		switch itemSets := g.expandSets(item, targets); set.Kind {
		case sql.Sets:
			sets = append(sets, itemSets...)
		case sql.Rollup:
			sets = append(sets, crossSets(sets[len(sets)-1:], itemSets)...)
		case sql.Cube:
			sets = append(sets, crossSets(sets, itemSets)...)
		default:
			sets = crossSets(sets, itemSets)
		}
		checkSetCount(len(sets))
	}
	return sets
}

func checkSetCount(n int) {
	if n > maxGroupingSets {
		panic(sqlerr.New(sqlerr.StatementTooComplex, "too many grouping sets present (maximum %d)", maxGroupingSets))
	}
}

// crossSets returns the union of each set of left with each set of right.
func crossSets(left, right []keySet) (sets []keySet) {
	checkSetCount(len(left) * len(right))
	for _, l := range left {
		for _, r := range right {
			sets = append(sets, slices.Compact(slices.Sorted(slices.Values(slices.Concat(l, r)))))
		}
	}
	return sets
}

// initSets records sets, unless there is only one, which is a plain GROUP BY.
func (g *groupBinder) initSets(sets []keySet, distinct bool) {
	slices.SortFunc(sets, slices.Compare)
	if distinct {
		sets = slices.CompactFunc(sets, slices.Equal)
	}
	if len(sets) == 1 {
		return
	}
	plan := g.input.builder.Plan
	g.sets = &groupingSets{all: sets, inputSetID: plan.NewBigintColumn("set"), outputSetID: plan.NewBigintColumn("set")}
	for i := range g.keys {
		absent := column.VectorOf(column.Int8.Type())
		for number, set := range sets {
			if !slices.Contains(set, i) {
				absent.Ints = append(absent.Ints, int64(number))
			}
		}
		if absent.Len() > 0 {
			g.keys[i].absentFromSets = absent
		}
	}
}

// selectBySet returns present if the grouping set numbered setID has the key, and otherwise absent.
func (k groupKey) selectBySet(setID, present, absent expr.Expr) expr.Expr {
	return fold.If(&expr.In{Arg: setID, Values: k.absentFromSets}, absent, present)
}

// bindGroupingCall binds GROUPING, which has a bit for each argument that the group's set lacks.
func (g *groupBinder) bindGroupingCall(call *sql.Call) expr.Expr {
	if len(call.Args) > maxGroupingArgs {
		panic(binderr.At(call.Position(), sqlerr.TooManyArguments, "GROUPING must have fewer than %d arguments", maxGroupingArgs+1))
	}
	bits := []expr.Expr{fold.Int4(0)}
	for i, arg := range call.Args {
		index := g.findKey(arg)
		if index < 0 {
			panic(binderr.At(binderr.StartOf(arg), sqlerr.GroupingError,
				"arguments to GROUPING must be grouping expressions of the associated query level"))
		}
		if key := g.keys[index]; key.absentFromSets != nil {
			bits = append(bits, key.selectBySet(g.sets.outputSetID, fold.Int4(0), fold.Int4(1<<(len(call.Args)-1-i))))
		}
	}
	return g.input.builder.Funcs.Reduce("|", 0, bits)
}

// canMergeGroups reports whether a group's aggregates can be computed from those of finer groups.
func (g *groupBinder) canMergeGroups() bool {
	return g.orderedSetWindows.IsEmpty() &&
		!slices.ContainsFunc(g.aggregates, func(a expr.Aggregate) bool { return a.Distinct != nil || !a.Op.IsMergeable() })
}
