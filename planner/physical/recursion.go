package physical

import "github.com/gsqld/gsqld/planner/expr"

// RecursiveCTE is the source for a recursive CTE. It produces Seed's rows, and then Step's for each
// iteration until there are none. It runs on the CPU, and stops when its consumer needs no more rows.
type RecursiveCTE struct {
	// Seed and Step read all of their stages' columns, which become Columns.
	Seed, Step *StageScan
	Columns    []*expr.Column
	// Distinct removes the rows that have already been produced.
	Distinct bool
	// Loop is the stages that run in each iteration, ending with Step's. For them, Seed's stage is the
	// working table, which holds the rows of the previous iteration.
	Loop []*Stage
}

func (*RecursiveCTE) isSource() {}
