package codegen

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/physical"
)

// GroupStrategy is where a kernel accumulates aggregate states. Its text appears in EXPLAIN ANALYZE.
type GroupStrategy string

// The aggregation strategies, cheapest first.
const (
	RegisterGroups      GroupStrategy = "aggregate in registers"
	ThreadLocalGroups   GroupStrategy = "groups in each thread's shared memory"
	BlockLocalGroups    GroupStrategy = "groups in each block's shared memory"
	DirectAddressGroups GroupStrategy = "direct-address groups"
	PackedHashGroups    GroupStrategy = "hashed groups, packed keys"
	HashGroups          GroupStrategy = "hashed groups"
)

// GroupTableMemoryDivisor limits a group table to this fraction of the memory limit.
const GroupTableMemoryDivisor = 4

const (
	// A block has 48 KiB of shared memory. A scan's queue takes some, and more for 64-bit row indexes.
	sharedWordsWith32BitRows = 43 << 10 / 8
	sharedWordsWith64BitRows = 38 << 10 / 8
	// Beyond smallTableBytes, a direct-address table may have this many slots for each expected group.
	maxDirectSlotsPerGroup = 8
)

// GroupTable has a slot for each group, which holds the group's aggregate state. The first word of an
// occupied slot is not zero.
type GroupTable struct {
	Strategy GroupStrategy
	// Slots has no columns, and a row for each slot. For a hash table, the launcher chooses that row
	// count, a power of two.
	Slots *Relation
	// States has StateWords words for each slot, and must start as zeros.
	States     AddressSlot
	StateWords int
	// Keys has a row for each slot if the strategy is HashGroups, and is nil otherwise.
	Keys *Relation
	// Partitioning applies only to a hash table.
	Partitioning Partitioning
}

// IsHashed reports whether t is a hash table, which can overflow.
func (t *GroupTable) IsHashed() bool {
	return t.Strategy == PackedHashGroups || t.Strategy == HashGroups
}

// groupTableBuilder generates the code that maps keys to the slots of a GroupTable, and back.
type groupTableBuilder struct {
	layout *GroupTable
	state  *aggregateState
	keys   []ColumnProperties
	// radixes pack integer keys into one mixed-radix number: each key's domain size, plus one for NULL.
	radixes []uint64
	// slotCount is the size of a table that is not hashed.
	slotCount int64
	// sharedWords is the shared memory that is available to each of the stage's kernels.
	sharedWords  int64
	blockThreads int
}

func newGroupTableBuilder(s *stageBuilder, sink *physical.Aggregate) *groupTableBuilder {
	g, inputs, rowBits := s.generator, outputProperties(s.pipelines), rowCountBits(s.pipelines)
	t := &groupTableBuilder{
		layout: &GroupTable{States: g.slots.newAddress("group states"), Partitioning: newPartitioning(&g.slots)},
		state:  newAggregateState(sink, inputs, rowBits, false), keys: inputs[:len(sink.Keys)],
		sharedWords: sharedWordsWith32BitRows, blockThreads: g.limits.BlockThreads,
	}
	if slices.ContainsFunc(s.pipelines, func(p *pipelineBuilder) bool { return p.rowIndex.Width() > 4 }) {
		t.sharedWords = sharedWordsWith64BitRows
	}
	domainSize, packable := t.computeRadixes()
	stateWords := float64(len(t.state.words))
	tableWords := float64(domainSize) * stateWords
	maxBytes := min(smallTableBytes+s.stage.EstimatedRows*maxDirectSlotsPerGroup*8*stateWords, float64(g.limits.MemoryBytes/GroupTableMemoryDivisor))
	switch layout := t.layout; {
	case len(t.keys) == 0:
		layout.Strategy = RegisterGroups
	case !packable:
		layout.Strategy, layout.Keys = HashGroups, g.newRelation(0, t.keys...)
	case tableWords*float64(t.blockThreads) <= float64(t.sharedWords):
		layout.Strategy = ThreadLocalGroups
	case tableWords <= float64(t.sharedWords):
		layout.Strategy = BlockLocalGroups
	case tableWords*8 <= maxBytes && domainSize <= MaxRelationRows:
		layout.Strategy = DirectAddressGroups
	default:
		layout.Strategy = PackedHashGroups
	}
	if t.layout.IsHashed() {
		t.state = newAggregateState(sink, inputs, rowBits, true)
	} else {
		t.slotCount = int64(domainSize)
	}
	t.layout.Slots, t.layout.StateWords = g.newRelation(t.slotCount), len(t.state.words)
	return t
}

// computeRadixes returns the number of key combinations, or false if the keys do not pack into a word.
func (t *groupTableBuilder) computeRadixes() (domainSize uint64, ok bool) {
	domainSize = 1
	for _, key := range t.keys {
		size, bounded := key.domainSize()
		radix := size + uint64(column.BoolInt(key.Nullable))
		overflow, product := bits.Mul64(domainSize, radix)
		if !bounded || overflow != 0 {
			return 0, false
		}
		t.radixes, domainSize = append(t.radixes, radix), product
	}
	return domainSize, true
}

// bindStates returns a pointer to the table's first word.
func (t *groupTableBuilder) bindStates(k *kernelBuilder) string {
	return "global<Word>(" + k.params.bindAddress(t.layout.States) + ")"
}

// bindKeyBias returns the value to subtract from a key to get its digit. NULL has digit 0.
func bindKeyBias(k *kernelBuilder, key ColumnProperties) string {
	return k.params.bindLiteral(key.Range.Min.Lo - uint64(column.BoolInt(key.Nullable)))
}

// packedKeyType is 32 bits wide where possible, because 64-bit multiplication and division are slow.
func (t *groupTableBuilder) packedKeyType() string {
	if t.layout.IsHashed() {
		return "Word"
	}
	return "u32"
}

// emitSlotLookup returns a variable with the slot of keys. For a hash table it opens blocks that a row
// enters unless it belongs to another partition or the table is full.
func (t *groupTableBuilder) emitSlotLookup(k *kernelBuilder, keys []value) string {
	if t.layout.Strategy == HashGroups {
		hash, callbacks := t.emitKeyCallbacks(k, keys)
		return t.openHashLookup(k, "find_slot", hash, callbacks)
	}
	packed := "0"
	for i, key := range keys {
		packed = k.src.declareConst(t.packedKeyType(), "%[2]s * (%[1]s)%[3]s + (%[4]s ? 0 : (%[1]s)%[5]s - (%[1]s)%[6]s)",
			t.packedKeyType(), packed, k.params.bindLiteral(t.radixes[i]), key.isNull, key.code, bindKeyBias(k, t.keys[i]))
	}
	if t.layout.Strategy == PackedHashGroups {
		return t.openHashLookup(k, "find_packed_slot", k.src.declareConst("Word", "hash_combine(0, %s)", packed), packed+" + 1")
	}
	return k.src.declareConst("Word", "%s", packed)
}

// openHashLookup calls the named library function, whose last arguments are keyArgs.
func (t *groupTableBuilder) openHashLookup(k *kernelBuilder, function, hash, keyArgs string) string {
	t.layout.Partitioning.openFilter(k, hash, groupPartitionShift)
	slot := k.src.declareVariable("const Word", fmt.Sprintf("%s(ctx, %s, %s, %d, %s, %s)",
		function, t.bindStates(k), k.params.bindInteger(t.layout.Slots.RowCount), t.layout.StateWords, hash, keyArgs))
	k.src.openBlock("if (%s != NO_SLOT)", slot)
	return slot
}

// emitKeyCallbacks returns the hash of inputs, and the lambdas with which find_slot stores and compares them.
func (t *groupTableBuilder) emitKeyCallbacks(k *kernelBuilder, inputs []value) (hash, callbacks string) {
	keys := make([]value, len(inputs))
	for i, input := range inputs {
		keys[i] = input.convertTo(k, t.keys[i])
	}
	store := k.src.emitVoidLambda("Word slot", func() { t.layout.Keys.storeRow(k, "slot", keys) })
	equal := k.src.emitLambda("Word slot", "bool", func() string {
		for i, key := range keys {
			k.src.emit("if (!%s) return false;", emitNotDistinct(k, key, t.layout.Keys.Columns[i].load(k, "slot")))
		}
		return alwaysTrue
	})
	return emitHash(k, keys), store + ", " + equal
}

// loadKeys returns the keys of an occupied slot, whose words state points to.
func (t *groupTableBuilder) loadKeys(k *kernelBuilder, slot, state string) []value {
	if t.layout.Strategy == HashGroups {
		return loadColumns(k, t.layout.Keys.Columns, slot)
	}
	ctype, packed, keys := t.packedKeyType(), slot, make([]value, len(t.keys))
	if t.layout.Strategy == PackedHashGroups {
		packed = k.src.declareConst("Word", "%s[0] - 1", state)
	}
	for i, key := range slices.Backward(t.keys) {
		digit := packed
		if i > 0 {
			radix := k.src.declareConst(ctype, "%s", k.params.bindLiteral(t.radixes[i]))
			digit, packed = k.src.declareConst(ctype, "%s %% %s", packed, radix), k.src.declareConst(ctype, "%s / %s", packed, radix)
		}
		isNull := alwaysFalse
		if key.Nullable {
			isNull = k.src.declareConst("bool", "%s == 0", digit)
		}
		keys[i] = defineValue(k, key, isNull, "%s ? 0 : (i64)(%s + %s)", isNull, digit, bindKeyBias(k, key))
	}
	return keys
}
