package codegen_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/exec/gpu/codegen"
)

var smallDevice = codegen.Limits{MemoryBytes: 1 << 20, BlockThreads: 128}

func lastStage(program *codegen.Program) *codegen.Stage { return program.Stages[len(program.Stages)-1] }

func TestJoinStrategies(t *testing.T) {
	const (
		leftJoin = "SELECT count(d.tiny) FROM fact f LEFT JOIN dimension d ON "
		semiJoin = "SELECT count(*) FROM fact f WHERE EXISTS (SELECT FROM dimension d WHERE %s)"
	)
	for _, test := range []struct {
		query    string
		limits   codegen.Limits
		expected codegen.JoinStrategy
	}{
		{fmt.Sprintf(semiJoin, "d.dense = f.dense"), largeDevice, codegen.BitmapJoin},
		{fmt.Sprintf(semiJoin, "d.dense = f.dense AND d.small <> f.small"), largeDevice, codegen.DirectAddressJoin},
		{fmt.Sprintf(semiJoin, "d.huge = f.huge"), largeDevice, codegen.HashJoin},
		{leftJoin + "d.dense = f.dense", largeDevice, codegen.DirectAddressJoin},
		{leftJoin + "d.dense = f.dense", smallDevice, codegen.RankedBitmapJoin},
		{leftJoin + "d.sparse = f.sparse", largeDevice, codegen.RankedBitmapJoin},
		{leftJoin + "d.sparse = f.sparse", smallDevice, codegen.HashJoin},
		{leftJoin + "d.dense = f.dense AND d.small = f.small", largeDevice, codegen.HashJoin},
		{leftJoin + "d.nullable IS NOT DISTINCT FROM f.nullable", largeDevice, codegen.HashJoin},
		{leftJoin + "d.color = f.color", largeDevice, codegen.HashJoin},
		{leftJoin + "d.dense < f.dense", largeDevice, codegen.NestedLoopJoin},
	} {
		var actual []codegen.JoinStrategy
		for _, stage := range generateProgram(t, test.query, test.limits).Stages {
			for _, table := range stage.JoinTables {
				actual = append(actual, table.Strategy)
			}
		}
		if len(actual) != 1 || actual[0] != test.expected {
			t.Errorf("%s with %d bytes uses %q, expected %q", test.query, test.limits.MemoryBytes, actual, test.expected)
		}
	}
}

func TestAggregationStrategies(t *testing.T) {
	for _, test := range []struct {
		keys     string
		limits   codegen.Limits
		expected codegen.GroupStrategy
		// expectedSlotCount is 0 for a hash table, which the launcher sizes.
		expectedSlotCount uint64
	}{
		{"()", largeDevice, codegen.RegisterGroups, 1},
		{"tiny", largeDevice, codegen.ThreadLocalGroups, 4},
		{"tiny, color", largeDevice, codegen.ThreadLocalGroups, 12},
		{"tiny, color", codegen.Limits{MemoryBytes: 64 << 30, BlockThreads: 1024}, codegen.BlockLocalGroups, 12},
		{"small", largeDevice, codegen.BlockLocalGroups, 1000},
		{"nullable", largeDevice, codegen.BlockLocalGroups, 1001},
		{"dense", largeDevice, codegen.DirectAddressGroups, 100_000},
		{"dense", smallDevice, codegen.PackedHashGroups, 0},
		{"huge", largeDevice, codegen.PackedHashGroups, 0},
		{"huge, small", largeDevice, codegen.HashGroups, 0},
		{"ratio", largeDevice, codegen.HashGroups, 0},
		{"comment", largeDevice, codegen.HashGroups, 0},
	} {
		program := generateProgram(t, "SELECT count(*) FROM fact GROUP BY "+test.keys, test.limits)
		table := program.Stages[0].Sink.(*codegen.AggregateSink).Table
		if slotCount := program.Slots[table.Slots.RowCount].Initial; table.Strategy != test.expected || slotCount != test.expectedSlotCount {
			t.Errorf("GROUP BY %s with %+v uses %q with %d slots, expected %q with %d",
				test.keys, test.limits, table.Strategy, slotCount, test.expected, test.expectedSlotCount)
		}
	}
}

func TestSinkOfEachStage(t *testing.T) {
	for query, expected := range map[string]string{
		"SELECT tiny + 1 FROM fact":                                            "MaterializeSink",
		"SELECT small FROM fact WHERE tiny = 1":                                "CompactionSink",
		"SELECT small FROM fact WHERE tiny = 1 LIMIT 5":                        "SortSink",
		"SELECT small FROM fact WHERE random() < 0.5":                          "SortSink", // Two passes would select different rows.
		"SELECT small FROM fact ORDER BY dense":                                "SortSink",
		"SELECT f.tiny FROM fact f JOIN dimension USING (dense)":               "TableSink in place, SortSink",
		"SELECT dense FROM fact GROUP BY dense HAVING count(*) > 9 ORDER BY 1": "AggregateSink in place, SortSink",
		"SELECT huge FROM fact GROUP BY huge HAVING count(*) > 9 ORDER BY 1":   "AggregateSink, SortSink",
	} {
		var sinks []string
		for _, stage := range generateProgram(t, query, largeDevice).Stages {
			sink := strings.TrimPrefix(fmt.Sprintf("%T", stage.Sink), "*codegen.")
			if stage.InPlace {
				sink += " in place"
			}
			sinks = append(sinks, sink)
		}
		if actual := strings.Join(sinks, ", "); actual != expected {
			t.Errorf("%s has %s, expected %s", query, actual, expected)
		}
	}
}

func TestJoinIsPartitionableOnlyIfItMayNotFit(t *testing.T) {
	const query = "SELECT count(*) FROM fact f JOIN dimension d ON d.huge = f.huge"
	if program := generateProgram(t, query, largeDevice); lastStage(program).PartitionedJoin != nil || program.Stages[0].IsPartitionedBuild {
		t.Error("a join that fits is partitioned")
	}
	program := generateProgram(t, query, smallDevice)
	build, probe := program.Stages[0], lastStage(program)
	join := probe.PartitionedJoin
	if join == nil || join.BuildStage != 0 || !join.Table.Partitioned || !build.IsPartitionedBuild || !probe.Pipelines[0].PerPartition {
		t.Fatalf("the join is not partitioned: %+v", probe)
	}
	for _, stage := range program.Stages {
		if !slices.Contains(stage.Pipelines[0].Kernel.Params, codegen.Slot(join.Partitioning.Index)) {
			t.Errorf("a kernel does not read the partition index:\n%s", stage.Pipelines[0].Kernel.Source)
		}
	}
}

func TestStringsAreCopiedOnlyIfTheyCannotStayPinned(t *testing.T) {
	for limits, expected := range map[codegen.Limits]bool{largeDevice: false, smallDevice: true} {
		program := generateProgram(t, "SELECT comment FROM fact", limits)
		if copies := strings.Contains(program.Kernels[0].Source, "copy_string_to_heap("); copies != expected || program.CopiesStrings != expected {
			t.Errorf("with %d bytes, the kernel copies: %t; CopiesStrings: %t; expected %t", limits.MemoryBytes, copies, program.CopiesStrings, expected)
		}
	}
}

// If the query falls back to the CPU, a stage that was read in place is recomputed from its inputs.
func TestInputsOfInPlaceGroupsLiveUntilTheirConsumer(t *testing.T) {
	const query = "SELECT f.%s FROM fact f JOIN dimension d ON d.sparse = f.sparse GROUP BY 1 HAVING sum(d.tiny + f.tiny) > 9 ORDER BY 1"
	for key, expected := range map[string]int{"dense": 2, "huge": 1} {
		if actual := generateProgram(t, fmt.Sprintf(query, key), largeDevice).Stages[0].LastUse; actual != expected {
			t.Errorf("grouped by %s, the build side lives until stage %d, expected %d", key, actual, expected)
		}
	}
}
