// Package physical holds the physical plan, which both engines run. It is immutable once planned.
//
// A plan is a list of stages. Each pipeline of a stage reads a source, streams its rows through steps
// and feeds the stage's sink, a pipeline breaker that materializes a relation for later stages. Only
// those relations pass between stages, and therefore between engines.
package physical

import (
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/planner/expr"
)

// Plan lists each stage after those that it reads. The last one's relation is the result.
type Plan struct {
	Stages []*Stage
	// AllowCPUFallback allows a stage that fails on the GPU to fall back to the CPU.
	AllowCPUFallback bool
}

// Engine is the processor that runs a stage.
type Engine uint8

// The engines.
const (
	CPU Engine = iota
	GPU
)

// Stage materializes one relation.
type Stage struct {
	// Number is the stage's index in the plan.
	Number int
	// Pipelines run sequentially. There are several for a union, or for a join that scans its build
	// rows afterwards. They may share steps, and each defines the columns that the sink reads.
	Pipelines []*Pipeline
	Sink      Sink
	// Columns are the relation's columns, in order. There may be duplicates, or none.
	Columns []*expr.Column
	// EstimatedRows is the estimated cardinality of the relation. A result must never depend on it.
	EstimatedRows float64
	// InRecursiveLoop marks a stage in the Loop of a RecursiveCTE. Only that RecursiveCTE runs it.
	InRecursiveLoop bool

	Engine Engine
	// Reason is why the stage is not on the GPU.
	Reason string
}

// Pipeline is a chain of streaming operators, which materialize nothing.
type Pipeline struct {
	Source Source
	Steps  []Step
	// Discard is set if the rows skip the sink: the pipeline only sets the match flags of a tracked
	// Probe.
	Discard bool
	// EstimatedRows is the expected number of rows after the last step.
	EstimatedRows float64
}

// Source is a *TableScan, *VirtualScan, *Series, *StageScan, *MatchScan or *RecursiveCTE.
type Source interface{ isSource() }

// TableScan reads a table. Columns[i] is the table's column Indexes[i].
type TableScan struct {
	Table   *catalog.Table
	Columns []*expr.Column
	Indexes []int
	// Position, if set, is a bigint that numbers the table's stored rows from 0.
	Position *expr.Column
}

// VirtualScan reads rows generated on the host, so its stage runs on the CPU.
type VirtualScan struct {
	Relation *catalog.VirtualTable
	Columns  []*expr.Column
	Indexes  []int
}

// Series is Count rows, which the bigint Index numbers from 0.
type Series struct {
	Count int64
	Index *expr.Column
}

// StageScan reads an earlier stage's relation, in its order. Columns[i] is its column Indexes[i].
type StageScan struct {
	Stage   *Stage
	Columns []*expr.Column
	Indexes []int
}

// MatchScan reads the build rows of a tracked Probe, after every pipeline that holds that Probe. The
// boolean Matched says whether any row matched.
type MatchScan struct {
	Probe   *Probe
	Matched *expr.Column
}

// Step is a streaming operator: one of the types with an isStep method, here or in window.go.
type Step interface{ isStep() }

// Filter keeps the rows where Condition is true.
type Filter struct {
	Condition expr.Expr
	// Selectivity is the estimated fraction of rows that pass.
	Selectivity float64
}

// Project is a projection that defines one column.
type Project struct{ expr.Assignment }

// Expand repeats each row Count times, numbering the copies from 0 in the bigint Index. A count that
// is NULL or less than 1 drops the row.
type Expand struct {
	Count expr.Expr
	Index *expr.Column
}

// ProbeKind is the join type of a Probe.
type ProbeKind uint8

// The kinds. Only the first three define the build side's columns for later steps.
const (
	Inner  ProbeKind = iota // a row for each match
	Outer                   // the same, or one row with NULLs if there is no match
	Single                  // as Outer, but a second match is error 21000
	Semi                    // the row, if it has a match
	Anti                    // the row, if it has none
	Mark                    // the row, with the boolean Mark saying whether it has a match
)

// Probe is the probe phase of a hash join: it matches each row with the build rows that have equal keys
// and pass every condition. The probing engine builds the hash table. Without keys it is a nested-loop
// join.
type Probe struct {
	Kind  ProbeKind
	Build *StageScan
	Keys  []JoinKey
	// Conditions read both sides. Each is guarded by the keys and by the conditions before it.
	Conditions []expr.Expr
	Mark       *expr.Column
	// TrackMatches records which build rows match, for a MatchScan in the same stage. The kind is then Inner
	// or Outer.
	TrackMatches bool
	// Selectivity is the estimated fraction of probe rows that have a match.
	Selectivity float64
}

// JoinKey is an equality of two values of the same physical type and scale.
type JoinKey struct {
	Probe expr.Expr
	// Build is one of the Probe's Build.Columns.
	Build *expr.Column
	// NullsEqual lets NULL match NULL.
	NullsEqual bool
}

// Sink is a pipeline breaker: one of the types with an isSink method.
type Sink interface{ isSink() }

// NoLimit is the Count of an absent LIMIT.
const NoLimit = -1

// LimitOffset is a sink's LIMIT and OFFSET: it keeps Count rows after skipping Offset.
type LimitOffset struct{ Offset, Count int64 }

// Unlimited returns the limit that keeps every row.
func Unlimited() LimitOffset { return LimitOffset{Count: NoLimit} }

// Materialize materializes the stage's columns.
type Materialize struct {
	// Ordered keeps the order of the pipelines, of their sources' rows and of an Expand's copies.
	Ordered bool
	Limit   LimitOffset
}

// Aggregate gives a row for each distinct combination of keys, or exactly one if it has no keys, in
// no order. The stage's columns are the keys and then the aggregates.
type Aggregate struct {
	Keys       []expr.Assignment
	Aggregates []expr.Aggregate
}

// Sort materializes the stage's columns in the order of Keys, which need not be among them.
type Sort struct {
	Keys  []expr.SortKey
	Limit LimitOffset
	// Positions define some of the stage's columns. If there are any, there is no limit, and Keys may
	// be empty.
	Positions []expr.Position
}

func (*TableScan) isSource()   {}
func (*VirtualScan) isSource() {}
func (*Series) isSource()      {}
func (*StageScan) isSource()   {}
func (*MatchScan) isSource()   {}
func (*Filter) isStep()        {}
func (*Project) isStep()       {}
func (*Expand) isStep()        {}
func (*Probe) isStep()         {}
func (*Materialize) isSink()   {}
func (*Aggregate) isSink()     {}
func (*Sort) isSink()          {}
