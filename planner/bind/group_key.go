package bind

import (
	"math"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function/table"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

// groupKey is one grouping key: its value over the input, and its column after aggregation.
type groupKey struct {
	expr.Assignment
	syntax sql.Expr
	// computed is set if the key is more than a column or a constant.
	computed bool
	// target is the index of the select list's item that GROUP BY names by position or alias, or else noTarget.
	target int
	// duplicate is set if another key has the same value and an earlier target. Only its own target reads the key.
	duplicate bool
	// inputColumn holds the key before aggregation, if there are grouping sets or ordered-set aggregates.
	inputColumn *expr.Column
	// absentFromSets has the numbers of the grouping sets without the key, or is nil if there are none.
	absentFromSets *column.Vector
}

// noTarget sorts after the index of every target.
const noTarget = math.MaxInt

// addKey binds an item of GROUP BY, and returns the index of its key. As in PostgreSQL, a key is an item of
// the select list: two items with equal values are two keys, and an expression means the first item that equals it.
func (g *groupBinder) addKey(item sql.Expr, targets []sql.Target) int {
	seriesCount, syntax, target := len(g.series), item, findGroupTarget(g.input, item, targets)
	if target != noTarget {
		syntax = targets[target].Expr
	}
	value := g.input.builder.Types.DefaultToText(g.input.bind(syntax))
	name, _ := g.input.stmt.outputNames.nameExpr(syntax)
	key := g.newKey(name, value, syntax)
	_, isColumn := value.(*expr.Column)
	key.computed, key.target = !isColumn && fold.IsVariable(value) || len(g.series) > seriesCount, target
	if !fold.IsVariable(value) {
		g.resolveTarget(&key, targets)
	}
	for i := range g.keys {
		other := &g.keys[i]
		if !g.hasValue(*other, syntax, value) {
			continue
		}
		g.resolveTarget(other, targets)
		g.resolveTarget(&key, targets)
		switch {
		case other.target == key.target && g.isKey(*other, key.syntax, value):
			return i
		case other.target > key.target:
			other.duplicate = true
		default:
			key.duplicate = true
		}
	}
	if value.Type().ID != column.JSONB || !build.IsRepeatable(value) { // See build.PlanBuilder.NormalizeGroupKey.
		binderr.Check(value.Type().ID.CheckKey(), binderr.StartOf(syntax))
	}
	g.keys = append(g.keys, key)
	return len(g.keys) - 1
}

// resolveTarget gives a key that has no target the first one that equals it, if there is one.
func (g *groupBinder) resolveTarget(key *groupKey, targets []sql.Target) {
	for i := 0; key.target == noTarget && i < len(targets); i++ {
		if !g.input.scope.equalBeforeFolding(key.syntax, targets[i].Expr) {
			continue
		}
		// A target that is invalid in GROUP BY, such as an aggregate, equals no key.
		if value, err := g.tryBind(targets[i].Expr); err == nil && g.hasValue(*key, targets[i].Expr, value) {
			key.target, key.syntax = i, targets[i].Expr
		}
	}
}

// newTrialBinder returns a binder that binds expressions as keys are bound, and adds nothing to the plan.
func (g *groupBinder) newTrialBinder() *exprBinder {
	trial := g.input.forClause(g.input.scope.clause)
	trial.series, trial.inlineMergedColumns = new([]table.Series), true
	return trial
}

// tryBind binds e with a trial binder, and returns its error instead of raising it.
func (g *groupBinder) tryBind(e sql.Expr) (_ expr.Expr, err error) {
	defer sqlerr.Catch(&err)
	return g.newTrialBinder().bind(e), nil
}

func (g *groupBinder) newKey(name string, value expr.Expr, syntax sql.Expr) groupKey {
	plan := g.input.builder.Plan
	return groupKey{Assignment: plan.Assign(name, value), syntax: syntax, target: noTarget, inputColumn: plan.Columns.New(name, value.Type())}
}

// hasValue reports whether key has the value of the expression that is written as syntax and binds to value.
// Constants compare by syntax alone.
func (g *groupBinder) hasValue(key groupKey, syntax sql.Expr, value expr.Expr) bool {
	return g.input.scope.equalSyntax(key.syntax, syntax) || fold.IsVariable(value) && expr.Equal(key.Value, value)
}

// isKey is like hasValue, but false for an expression that only folding makes equal to key.
func (g *groupBinder) isKey(key groupKey, syntax sql.Expr, value expr.Expr) bool {
	return g.hasValue(key, syntax, value) && g.input.scope.equalBeforeFolding(key.syntax, syntax)
}

// findKey binds an argument of GROUPING, and returns the index of the first key that it means, or -1.
func (g *groupBinder) findKey(arg sql.Expr) int {
	trial := g.newTrialBinder()
	value := trial.builder.Types.DefaultToText(trial.bind(arg))
	if index := slices.IndexFunc(g.keys, func(k groupKey) bool { return g.isKey(k, arg, value) }); index >= 0 {
		return index
	}
	return slices.IndexFunc(g.keys, func(k groupKey) bool { return k.syntax != nil && g.hasValue(k, arg, value) })
}

// isTarget reports whether e is the key's own item of the select list. That matters for a duplicate, and for a
// constant that some set lacks.
func (k groupKey) isTarget(e sql.Expr) bool {
	return k.syntax == e && (k.duplicate || k.absentFromSets != nil)
}

// findGroupTarget returns the index of the target that an item of GROUP BY names, or noTarget. Unlike in
// ORDER BY, an input column takes precedence over an output of the same name.
func findGroupTarget(b *exprBinder, item sql.Expr, targets []sql.Target) int {
	if constant, ok := item.(*sql.Literal); ok {
		return resolveOrdinal(constant, len(targets), b.scope.clause)
	}
	name, found := getUnqualifiedName(item), noTarget
	if name == "" || b.scope.hasColumn(item.(*sql.ColumnRef)) {
		return noTarget
	}
	for i, target := range targets {
		switch {
		case b.stmt.outputNames.nameTarget(target) != name:
		case found == noTarget:
			found = i
		case !b.scope.equalSyntax(targets[found].Expr, target.Expr):
			panic(binderr.At(item.Position(), sqlerr.AmbiguousColumn, "GROUP BY %q is ambiguous", name))
		}
	}
	return found
}
