// Package aggregate defines the aggregate functions. A definition expands a call into an expression over the
// few primitive aggregates that the engines implement (expr.AggregateOp): avg is a sum divided by a count.
// The same definition serves GROUP BY and window frames, which differ only in their Accumulator.
//
// To add an aggregate, add an entry to definitions. It needs no change to the binder or to either engine.
package aggregate

import (
	"maps"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/expr"
)

// Definition describes an aggregate function.
type Definition struct {
	// ArgCount is the number of arguments.
	ArgCount int
	// Distinct is set if every call behaves as if it had DISTINCT.
	Distinct bool
	// Expand checks the types of a call's arguments, and returns its result.
	Expand func(*Call) expr.Expr
}

var definitions = map[string]Definition{
	"count":                 {ArgCount: 1, Expand: expandCount},
	"approx_count_distinct": {ArgCount: 1, Expand: expandCount, Distinct: true},
	"sum":                   {ArgCount: 1, Expand: expandSum},
	"avg":                   {ArgCount: 1, Expand: expandAvg},
	"min":                   defineMinMax(expr.Min),
	"max":                   defineMinMax(expr.Max),
	"bool_and":              defineBoolean(expr.Min),
	"every":                 defineBoolean(expr.Min),
	"bool_or":               defineBoolean(expr.Max),
	"bit_and":               {ArgCount: 1, Expand: expandBitAnd},
	"bit_or":                defineBitwise(expr.BitOr),
	"bit_xor":               defineBitwise(expr.BitXor),

	"string_agg":       {ArgCount: 2, Expand: expandStringAgg},
	"array_agg":        {ArgCount: 1, Expand: expandArrayAgg},
	"json_agg":         defineJSONAgg(1, column.JSON),
	"jsonb_agg":        defineJSONAgg(1, column.JSONB),
	"json_object_agg":  defineJSONAgg(2, column.JSON),
	"jsonb_object_agg": defineJSONAgg(2, column.JSONB),

	"variance":    defineVariance(sample),
	"var_samp":    defineVariance(sample),
	"var_pop":     defineVariance(population),
	"stddev":      defineStddev(sample),
	"stddev_samp": defineStddev(sample),
	"stddev_pop":  defineStddev(population),

	"corr":           defineRegression(regression.buildCorrelation),
	"covar_pop":      defineCovariance(population),
	"covar_samp":     defineCovariance(sample),
	"regr_count":     defineRegression(regression.getCount),
	"regr_avgx":      defineRegression(regression.buildAvgX),
	"regr_avgy":      defineRegression(regression.buildAvgY),
	"regr_sxx":       defineRegression(regression.buildSXX),
	"regr_syy":       defineRegression(regression.buildSYY),
	"regr_sxy":       defineRegression(regression.buildSXY),
	"regr_slope":     defineRegression(regression.buildSlope),
	"regr_intercept": defineRegression(regression.buildIntercept),
	"regr_r2":        defineRegression(regression.buildR2),
}

// OrderedSetDefinition describes an ordered-set aggregate, which is called with WITHIN GROUP.
type OrderedSetDefinition struct {
	// directArgCount is the number of arguments before WITHIN GROUP.
	directArgCount int
	// interpolates is set if the result may lie between two values, which must then be numbers or intervals.
	interpolates bool
	expand       func(orderedSetCall) expr.Expr
}

var orderedSetDefinitions = map[string]OrderedSetDefinition{
	"mode":            {expand: orderedSetCall.expandMode},
	"percentile_cont": {directArgCount: 1, interpolates: true, expand: orderedSetCall.expandPercentiles},
	"percentile_disc": {directArgCount: 1, expand: orderedSetCall.expandPercentiles},
}

// Find returns the definition of the ordinary aggregate name, and whether there is one.
func Find(name string) (Definition, bool) {
	definition, found := definitions[name]
	return definition, found
}

// FindOrderedSet returns the definition of the ordered-set aggregate name, and whether there is one.
func FindOrderedSet(name string) (OrderedSetDefinition, bool) {
	definition, found := orderedSetDefinitions[name]
	return definition, found
}

// ListNames returns the names of all aggregates, sorted.
func ListNames() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(definitions)), maps.Keys(orderedSetDefinitions))
	slices.Sort(names)
	return names
}
