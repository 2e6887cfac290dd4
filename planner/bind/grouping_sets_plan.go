package bind

import (
	"slices"

	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// maxCascadedSets limits the stages of a cascade, each of which is a kernel to compile.
const maxCascadedSets = 16

// groupingSetsPlanner builds the plan of several grouping sets, in one of two ways. A cascade aggregates each set
// from a finer one. Otherwise each input row is copied once per set, with NULL in the keys that the set lacks, and
// the set's number is one more key.
type groupingSetsPlanner struct {
	b          *build.ExprBuilder
	sets       *groupingSets
	keys       []groupKey
	aggregates []expr.Aggregate
}

func (g *groupBinder) newSetsPlanner() groupingSetsPlanner {
	return groupingSetsPlanner{b: g.input.builder, sets: g.sets, keys: g.keys, aggregates: g.aggregates}
}

// cascadeLevel is the groups of one set of keys. Its columns are those keys, followed by the aggregates.
type cascadeLevel struct {
	keys   keySet
	groups *logical.CTE
}

// buildCascade computes each set's groups from those of the smallest set that contains it, so that the coarse
// levels of a ROLLUP are cheap. A logical.CTE cannot be correlated, so input must not be.
func (p groupingSetsPlanner) buildCascade(input logical.Node) logical.Node {
	b, finest := p.b, &logical.Aggregate{Input: input}
	union := &logical.UnionAll{Columns: []*expr.Column{p.sets.outputSetID}}
	var commonKeys keySet // includes the keys that depend functionally on a primary key
	for i, key := range p.keys {
		finest.Keys, union.Columns = append(finest.Keys, b.Plan.Assign(key.Column.Name, key.Value)), append(union.Columns, key.Column)
		if key.absentFromSets == nil {
			commonKeys = append(commonKeys, i)
		}
	}
	for _, a := range p.aggregates {
		partial, _ := a.SplitPhases(b.Plan.Columns)
		finest.Aggregates, union.Columns = append(finest.Aggregates, partial), append(union.Columns, a.Column)
	}
	levels := []cascadeLevel{{sliceutil.Indexes(len(p.keys)), logical.NewCTE("groups", finest)}}
	numbers := sliceutil.Indexes(len(p.sets.all))
	slices.SortStableFunc(numbers, func(a, b int) int { return len(p.sets.all[b]) - len(p.sets.all[a]) })
	for _, number := range numbers {
		keys, finer := crossSets([]keySet{commonKeys}, p.sets.all[number:][:1])[0], len(levels)-1
		for slices.ContainsFunc(keys, func(key int) bool { return !slices.Contains(levels[finer].keys, key) }) {
			finer--
		}
		if len(keys) < len(levels[finer].keys) {
			levels = append(levels, p.aggregateLevel(levels[finer], keys))
			finer = len(levels) - 1
		}
		union.Branches = append(union.Branches, p.padLevel(levels[finer], number))
	}
	return union
}

// aggregateLevel merges the groups of finer by keys, a subset of its keys.
func (p groupingSetsPlanner) aggregateLevel(finer cascadeLevel, keys keySet) cascadeLevel {
	b := p.b
	columns := b.Plan.CopyColumns(finer.groups.Columns)
	node := &logical.Aggregate{Input: finer.groups.Scan(columns)}
	for _, key := range keys {
		c := columns[slices.Index(finer.keys, key)]
		node.Keys = append(node.Keys, b.Plan.Assign(c.Name, c))
	}
	for i, a := range p.aggregates {
		_, merged := a.SplitPhases(b.Plan.Columns)
		merged.Arg, merged.Column = columns[len(finer.keys)+i], b.Plan.Columns.New(a.Column.Name, a.Column.T)
		node.Aggregates = append(node.Aggregates, merged)
	}
	return cascadeLevel{keys, logical.NewCTE("groups", node)}
}

// padLevel returns the groups of l as those of the set with the given number, with NULL for the keys that it lacks.
func (p groupingSetsPlanner) padLevel(l cascadeLevel, number int) logical.Branch {
	columns := p.b.Plan.CopyColumns(l.groups.Columns)
	r := build.Relation{Root: l.groups.Scan(columns), Outputs: []build.Output{{Name: "set", Value: fold.Int8(int64(number))}}}
	for i, key := range p.keys {
		value := expr.Null(key.Column.T)
		if index := slices.Index(l.keys, i); index >= 0 {
			value = columns[index]
		}
		r.Outputs = append(r.Outputs, build.Output{Name: key.Column.Name, Value: value})
	}
	for i, a := range p.aggregates {
		var value expr.Expr = columns[len(l.keys)+i]
		if a.Op == expr.Count && len(l.keys) == 0 {
			value = fold.Coalesce(value, fold.Int8(0))
		}
		r.Outputs = append(r.Outputs, build.Output{Name: a.Column.Name, Value: value})
	}
	return p.b.Plan.ProjectOutputs(r)
}

// expandInput copies each input row of node once per set. If preAggregate is set, it first groups the rows by all
// keys, updating p.keys, and leaves node to merge those groups.
func (p groupingSetsPlanner) expandInput(node *logical.Aggregate, preAggregate bool) {
	if preAggregate {
		finest := &logical.Aggregate{Input: node.Input, Aggregates: slices.Clone(node.Aggregates)}
		for i, key := range p.keys {
			finest.Keys = append(finest.Keys, p.b.Plan.Assign(key.Column.Name, key.Value))
			p.keys[i].Value = finest.Keys[i].Column
		}
		for i, a := range node.Aggregates {
			finest.Aggregates[i], node.Aggregates[i] = a.SplitPhases(p.b.Plan.Columns)
		}
		node.Input = finest
	}
	node.Input = &logical.Expand{Input: node.Input, Count: fold.Int8(int64(len(p.sets.all))), Index: p.sets.inputSetID}
}

// addSetKey groups node by set as well, and gives each empty set its group even if there are no input rows.
func (p groupingSetsPlanner) addSetKey(node *logical.Aggregate) logical.Node {
	b, emptyCount := p.b, 0
	for emptyCount < len(p.sets.all) && len(p.sets.all[emptyCount]) == 0 {
		emptyCount++
	}
	set := expr.Assignment{Column: p.sets.outputSetID, Value: p.sets.inputSetID}
	if emptyCount == 0 {
		node.Keys = append(node.Keys, set)
		return node
	}
	set.Column = b.Plan.NewBigintColumn("set")
	node.Keys = append(node.Keys, set)
	sets := &logical.Series{Count: int64(emptyCount), Index: b.Plan.NewBigintColumn("empty_set")}
	filled := []expr.Assignment{{Column: p.sets.outputSetID, Value: fold.Coalesce(set.Column, sets.Index)}}
	for i, a := range p.aggregates {
		if a.Op == expr.Count {
			node.Aggregates[i].Column = b.Plan.NewBigintColumn("count")
			filled = append(filled, expr.Assignment{Column: a.Column, Value: fold.Coalesce(node.Aggregates[i].Column, fold.Int8(0))})
		}
	}
	join := &logical.Join{Kind: logical.Full, Left: node, Right: sets, Conditions: []expr.Expr{b.Call("=", set.Column, sets.Index)}}
	return build.Project(join, filled)
}
