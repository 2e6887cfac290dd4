package codegen

import (
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/physical"
)

// Limits are the properties of the device that strategies depend on.
type Limits struct {
	// MemoryBytes is the engine's memory limit.
	MemoryBytes int64
	// BlockThreads is the number of threads in a block.
	BlockThreads int
}

// ColumnRef identifies a column of a table.
type ColumnRef struct {
	Table *catalog.Table
	Index int
}

// TableColumn describes how a table's column is stored on the device.
type TableColumn struct {
	Nullable bool
	// Width is the size in bytes of a value, of a dictionary code, or of a plain string's offset.
	Width int
	// Bytes is the size of all chunks.
	Bytes int64
	// Dictionary has the entries of a dictionary-encoded column, and is nil for any other.
	Dictionary []string
}

// Program is the generated code of a plan, and the layouts of the buffers that it uses. It is
// immutable and holds no closure and no device address, so any number of queries may run it. It is
// valid for the statistics and dictionaries from which it was generated.
type Program struct {
	// Slots is indexed by Slot.
	Slots []SlotDefinition
	// Control is the address of the library's struct Control.
	Control      AddressSlot
	Dictionaries []*Dictionary
	Kernels      []*Kernel
	// Stages has an entry for each stage of the plan, whichever engine runs it.
	Stages []*Stage
	// CopiesStrings is set if the plain string columns are too large to stay pinned for the whole
	// query. Kernels then copy the strings that they store to the heap. Otherwise relations point into
	// those columns, which must stay pinned until the query ends.
	CopiesStrings bool
}

// Kernel is the source of one kernel, and the slots of its parameter.
type Kernel struct {
	// Index is the kernel's index in Program.Kernels.
	Index  int
	Source string
	// Params has the slot of each 64-bit word of the kernel's parameter.
	Params []Slot
	// Constants must be uploaded before the first launch.
	Constants []Constant
	// Lazy marks a kernel that is unlikely to be launched, and need not be compiled in advance.
	Lazy bool
}

// Constant is read-only data that a kernel reads at Address: Values if it is not nil, in the layout
// of TypeProperties, and otherwise Bytes.
type Constant struct {
	Address AddressSlot
	Bytes   []byte
	Values  *column.Vector
}

// Stage is the layout of one stage. A stage on the CPU has only Output and LastUse.
type Stage struct {
	Output *Relation
	// LastUse is the number of the last stage whose run may read Output.
	LastUse int
	// JoinTables and SegmentTrees are built before any pipeline runs.
	JoinTables   []*JoinTable
	SegmentTrees []*SegmentTree
	Pipelines    []*Pipeline
	Sink         Sink
	// PartitionedJoin is the join that the stage may split into hash partitions, or nil.
	PartitionedJoin *PartitionedJoin
	// IsPartitionedBuild is set if Output is the build side of another stage's PartitionedJoin. That
	// stage runs this one, once for each partition.
	IsPartitionedBuild bool
	// InPlace is set if Output is not materialized: it is a table's columns or a group table's slots.
	InPlace bool
	// Strategies names the chosen strategies, for EXPLAIN ANALYZE.
	Strategies []string
}

// Sink is a *TableSink, *MaterializeSink, *CompactionSink, *AggregateSink or *SortSink.
type Sink interface{ isSink() }

func (*TableSink) isSink()       {}
func (*MaterializeSink) isSink() {}
func (*CompactionSink) isSink()  {}
func (*AggregateSink) isSink()   {}
func (*SortSink) isSink()        {}

// Generate returns the program for the GPU stages of plan. columns must describe every column that
// those stages scan.
func Generate(plan *physical.Plan, columns map[ColumnRef]TableColumn, limits Limits, computeTruthTable TruthTableFunc) *Program {
	g := &generator{program: &Program{}, limits: limits, columns: columns, computeTruthTable: computeTruthTable}
	g.program.Control = g.slots.newAddress("control block")
	g.program.CopiesStrings = plainStringBytes(columns) > limits.MemoryBytes/pinnedMemoryDivisor
	g.stages = newStageBuilders(g, plan)
	for _, s := range g.stages {
		choosePartitionedJoin(s)
	}
	for _, s := range g.stages {
		s.generate()
		g.program.Stages = append(g.program.Stages, s.layout)
	}
	for _, s := range g.stages {
		s.layout.LastUse = s.lastUse()
	}
	g.program.Slots = g.slots
	return g.program
}

// generator is the state that all stages of a plan share during Generate.
type generator struct {
	program           *Program
	slots             slotTable
	limits            Limits
	computeTruthTable TruthTableFunc
	columns           map[ColumnRef]TableColumn
	stages            []*stageBuilder
}

// outputOf returns the output relation of an earlier stage.
func (g *generator) outputOf(stage *physical.Stage) *Relation {
	return g.stages[stage.Number].layout.Output
}

// scannedColumns returns the columns that scan reads from an earlier stage's relation.
func (g *generator) scannedColumns(scan *physical.StageScan) []*Column {
	columns := make([]*Column, len(scan.Indexes))
	for i, index := range scan.Indexes {
		columns[i] = g.outputOf(scan.Stage).Columns[index]
	}
	return columns
}
