package codegen

import "fmt"

// groupCacheWords is the size of a block's cache of partial states. It leaves shared memory for as
// many blocks as a multiprocessor can run.
const groupCacheWords = 6 << 10 / 8

// updateEmitter emits the end of a pipeline that feeds an aggregate: it pre-aggregates rows in registers
// or shared memory, and merges those partial states into the group table.
type updateEmitter struct {
	kernel *kernelBuilder
	table  *groupTableBuilder
	// slot is the variable with the row's slot in the table.
	slot string
}

// wordLocator returns the lvalue in which word w of the row's state is accumulated.
type wordLocator func(w int) string

// emitAggregateUpdate adds the outputs of p to the state of their group.
func emitAggregateUpdate(p *pipelineBuilder, table *groupTableBuilder) {
	k := p.kernel
	e := updateEmitter{kernel: k, table: table, slot: table.emitSlotLookup(k, p.outputs[:len(table.keys)])}
	var locatePartial wordLocator
	switch table.layout.Strategy {
	case RegisterGroups:
		locatePartial = e.emitUngrouped()
	case ThreadLocalGroups:
		locatePartial = e.emitThreadLocal()
	case BlockLocalGroups:
		locatePartial = e.emitBlockLocal()
	default:
		locatePartial = e.emitGlobal()
	}
	table.state.emitUpdate(k, p.outputs, func(w int) string {
		if table.state.words[w].op == opInPlace {
			return fmt.Sprintf("%s[%s * %d + %d]", table.bindStates(k), e.slot, table.layout.StateWords, w)
		}
		return locatePartial(w)
	})
}

func (e updateEmitter) declareRegisterState() wordLocator {
	e.kernel.src.emitPrologue("Word partial[%d] = {};", e.table.layout.StateWords)
	return func(w int) string { return fmt.Sprintf("partial[%d]", w) }
}

// emitUngrouped accumulates in registers, and merges them once for each warp.
func (e updateEmitter) emitUngrouped() wordLocator {
	locate := e.declareRegisterState()
	for w, op := range e.table.state.mergeableWords() {
		e.kernel.src.emitEpilogue("update_aggregate_from_warp<%s>(%s[%d], partial[%[3]d]);", op, e.table.bindStates(e.kernel), w)
	}
	return locate
}

// emitRunAccumulation accumulates in registers while a thread's consecutive rows have the same group,
// which saves most atomics on clustered or skewed keys. The statement flush ends a run.
func (e updateEmitter) emitRunAccumulation(flush string) wordLocator {
	locate := e.declareRegisterState()
	e.kernel.src.emitPrologue("Word run_slot = 0;")
	e.kernel.src.emit("if (%s != run_slot) { %s run_slot = %[1]s; }", e.slot, flush)
	e.kernel.src.emitEpilogue("%s", flush)
	return locate
}

// formatFlush returns a statement that merges the registers into the table that states points to.
func (e updateEmitter) formatFlush(states string) string {
	return fmt.Sprintf("flush_state<%s>(%s + run_slot * %d, partial);", e.table.state.formatOps(), states, e.table.layout.StateWords)
}

// emitGlobal merges runs into the table in global memory, through a cache in shared memory if a state fits.
func (e updateEmitter) emitGlobal() wordLocator {
	k, entryWords := e.kernel, int64(e.table.layout.StateWords+1)
	if entryWords > groupCacheWords {
		return e.emitRunAccumulation(e.formatFlush(e.table.bindStates(k)))
	}
	entryCount := CeilPowerOfTwo(groupCacheWords/entryWords/2 + 1)
	k.src.emitPrologue("SHARED Word cache_entries[%d];", entryCount*entryWords)
	k.src.emitPrologue("clear_shared(cache_entries, %d);", entryCount*entryWords)
	k.src.emitPrologue("GroupCache<%d, %s> cache{%s, cache_entries};", entryCount, e.table.state.formatOps(), e.table.bindStates(k))
	locate := e.emitRunAccumulation("cache.add(run_slot, partial);")
	k.src.emitEpilogue("cache.finish();")
	return locate
}

// emitBlockLocal gives each block a copy of the table in shared memory.
func (e updateEmitter) emitBlockLocal() wordLocator {
	k, locate := e.kernel, e.emitRunAccumulation(e.formatFlush("shared_states"))
	tableWords := e.declareSharedTables(1)
	k.src.emitEpilogue("for (u32 index = thread_index() * %d; index < %s; index += BLOCK * %[1]d)", e.table.layout.StateWords, tableWords)
	k.src.emitEpilogue("  flush_state<%s>(%s + index, shared_states + index);", e.table.state.formatOps(), e.table.bindStates(k))
	return locate
}

// emitThreadLocal gives each thread a copy of the table, interleaved to avoid bank conflicts.
func (e updateEmitter) emitThreadLocal() wordLocator {
	k, stateWords := e.kernel, e.table.layout.StateWords
	tableWords := e.declareSharedTables(e.table.blockThreads)
	k.src.emitEpilogue("for (u32 index = 0; index < %s; index += %d) {", tableWords, stateWords)
	for w, op := range e.table.state.mergeableWords() {
		k.src.emitEpilogue("  update_aggregate_from_warp<%s>(%s[index + %d], shared_states[(index + %[3]d) * BLOCK + thread_index()]);", op, e.table.bindStates(k), w)
	}
	k.src.emitEpilogue("}")
	state := k.src.declareConst("auto", "shared_states + (u32)%s * %d * BLOCK + thread_index()", e.slot, stateWords)
	return func(w int) string { return fmt.Sprintf("%s[%d * BLOCK]", state, w) }
}

// declareSharedTables gives a block copyCount copies of the table in shared memory, which the rest of
// the epilogue may read. It returns an expression for the number of words in one copy.
func (e updateEmitter) declareSharedTables(copyCount int) string {
	k, stateWords := e.kernel, int64(e.table.layout.StateWords)
	tableWords := "(u32)" + k.params.bindLiteral(uint64(e.table.slotCount*stateWords))
	capacity := max(roundUpToSizeClass(e.table.slotCount)*stateWords*int64(copyCount), groupCacheWords)
	k.src.emitPrologue("SHARED Word shared_states[%d];", min(capacity, e.table.sharedWords))
	k.src.emitPrologue("clear_shared(shared_states, %s * %d);", tableWords, copyCount)
	k.src.emitEpilogue("sync_block();")
	return tableWords
}

// roundUpToSizeClass rounds up to 1, 2, 3, 4, 6, 8, 12 and so on, so that tables of similar size share a
// kernel. Coarser classes would waste shared memory and lower occupancy.
func roundUpToSizeClass(n int64) int64 {
	power := CeilPowerOfTwo(n)
	if threeQuarters := power / 4 * 3; n <= threeQuarters {
		return threeQuarters
	}
	return power
}
