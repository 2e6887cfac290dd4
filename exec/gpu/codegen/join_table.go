package codegen

import (
	"fmt"
	"slices"

	"github.com/gsqld/gsqld/planner/physical"
)

// JoinStrategy is how a probe finds its candidate rows. Its text appears in EXPLAIN ANALYZE.
type JoinStrategy string

// The join strategies, cheapest first.
const (
	BitmapJoin        JoinStrategy = "bitmap join"
	DirectAddressJoin JoinStrategy = "direct-address join"
	RankedBitmapJoin  JoinStrategy = "ranked-bitmap join"
	HashJoin          JoinStrategy = "hash join"
	NestedLoopJoin    JoinStrategy = "nested-loop join"
)

const (
	// JoinTableBytesPerRow is the typical size of a join table for each build row.
	JoinTableBytesPerRow = 16
	// BufferMemoryDivisor limits a table or buffer that is sized by an estimate to this fraction of
	// the memory limit.
	BufferMemoryDivisor = 8

	// Beyond smallTableBytes, a bitmap or a direct-address table may take this much for each build row.
	maxBitmapBytesPerRow = 1024
	maxDirectBytesPerRow = 32
	// A probe with a lower selectivity tests a bitmap before it accesses the table.
	maxBitmapSelectivity = 0.7
	hashBucketsPerRow    = 2
)

// JoinTable is the index over a probe's build rows.
type JoinTable struct {
	Strategy      JoinStrategy
	BuildRowCount IntegerSlot
	// Partitioned is set if the table belongs to the stage's PartitionedJoin.
	Partitioned bool
	// Bitmap is nil if the join has none.
	Bitmap *KeyBitmap
	// Ranks numbers the set bits of Bitmap. Those numbers are the buckets of a RankedBitmapJoin.
	Ranks AddressSlot
	// Heads has a 32-bit entry for each of BucketCount buckets, and Links one for each build row plus
	// one. They chain the rows of a bucket.
	Heads, Links AddressSlot
	BucketCount  IntegerSlot
	// MatchFlags has a byte for each build row, if TracksMatches is set.
	TracksMatches bool
	MatchFlags    AddressSlot
	// Builders fill the table, in order.
	Builders []*Pipeline

	// domain is that of the key with the most values, if any key has a small enough range.
	domain keyDomain
}

// CountBuckets returns the value of BucketCount for rowCount build rows. It is 0 if the strategy uses
// neither Heads nor Links.
func (t *JoinTable) CountBuckets(rowCount int64) int64 {
	switch t.Strategy {
	case DirectAddressJoin:
		return int64(t.domain.size) + 1
	case RankedBitmapJoin:
		return max(rowCount, 1)
	case HashJoin:
		return CeilPowerOfTwo(hashBucketsPerRow * rowCount)
	default:
		return 0
	}
}

// joinTableBuilder generates the code that builds and addresses a JoinTable.
type joinTableBuilder struct {
	layout *JoinTable
	probe  *physical.Probe
	// columns are the build side's, and keys those of them that are join keys.
	columns, keys []*Column
	// partitionedJoin is set if layout.Partitioned is.
	partitionedJoin *partitionedJoinBuilder
}

// joinTableFor returns the table of probe, and generates it on first use.
func joinTableFor(s *stageBuilder, probe *physical.Probe) *joinTableBuilder {
	if i := slices.IndexFunc(s.joinTables, func(t *joinTableBuilder) bool { return t.probe == probe }); i >= 0 {
		return s.joinTables[i]
	}
	g := s.generator
	t := &joinTableBuilder{probe: probe, columns: g.scannedColumns(probe.Build), layout: &JoinTable{
		BuildRowCount: g.outputOf(probe.Build.Stage).RowCount, Ranks: g.slots.newAddress("bitmap ranks"),
		Heads: g.slots.newAddress("bucket heads"), Links: g.slots.newAddress("chain links"), BucketCount: g.slots.newInteger("bucket count", 0),
		TracksMatches: probe.TrackMatches, MatchFlags: g.slots.newAddress("match flags"),
	}}
	if j := s.partitionedJoin; j != nil && j.probe == probe {
		t.partitionedJoin, t.layout.Partitioned, j.layout.Table = j, true, t.layout
	}
	for _, key := range probe.Keys {
		t.keys = append(t.keys, t.columns[indexOfColumn(probe.Build.Columns, key.Build)])
	}
	t.chooseStrategy(g)
	t.generateBuilders(g)
	s.addStrategy(string(t.layout.Strategy))
	s.joinTables, s.layout.JoinTables = append(s.joinTables, t), append(s.layout.JoinTables, t.layout)
	return t
}

// nullCanMatch reports whether a NULL in the given key can find a match.
func (t *joinTableBuilder) nullCanMatch(keyIndex int) bool {
	return t.probe.Keys[keyIndex].NullsEqual && t.keys[keyIndex].Nullable
}

func (t *joinTableBuilder) chooseStrategy(g *generator) {
	probe, layout := t.probe, t.layout
	fitsBudget := func(bytes, bytesPerRow float64) bool {
		return bytes <= min(smallTableBytes+bytesPerRow*probe.Build.Stage.EstimatedRows, float64(g.limits.MemoryBytes/BufferMemoryDivisor))
	}
	// The key with the largest domain is likely to be the most selective.
	bestKey, bestSize := -1, uint64(0)
	for i, key := range t.keys {
		size, ok := key.domainSize()
		ok = ok && key.Type.ID.IsExact() && !t.nullCanMatch(i) && fitsBudget(float64(size)/8, maxBitmapBytesPerRow)
		if ok && (bestKey < 0 || size > bestSize) {
			bestKey, bestSize = i, size
		}
	}
	hasOneBoundedKey := bestKey >= 0 && len(t.keys) == 1
	readsBuildRows := len(probe.Conditions) > 0 || probe.Kind == physical.Inner || probe.Kind == physical.Outer || probe.Kind == physical.Single
	switch {
	case len(t.keys) == 0:
		layout.Strategy = NestedLoopJoin
	case hasOneBoundedKey && !readsBuildRows:
		layout.Strategy = BitmapJoin
	case hasOneBoundedKey && fitsBudget(float64(bestSize)*4, maxDirectBytesPerRow):
		layout.Strategy = DirectAddressJoin
	case hasOneBoundedKey:
		layout.Strategy = RankedBitmapJoin
	default:
		layout.Strategy = HashJoin
	}
	if bestKey < 0 {
		return
	}
	layout.domain = newKeyDomain(&g.slots, bestKey, t.keys[bestKey])
	if layout.Strategy == BitmapJoin || layout.Strategy == RankedBitmapJoin || probe.Selectivity < maxBitmapSelectivity {
		layout.Bitmap = newKeyBitmap(&g.slots, layout.domain)
	}
}

// formatCanMatch returns the condition that no key is a NULL that cannot match.
func (t *joinTableBuilder) formatCanMatch(keys []value) string {
	var conditions []string
	for i, key := range keys {
		if !t.nullCanMatch(i) {
			conditions = append(conditions, not(key.isNull))
		}
	}
	return and(conditions...)
}

// emitBucket returns the bucket of keys. For a RankedBitmapJoin, the bitmap must contain them.
func (t *joinTableBuilder) emitBucket(k *kernelBuilder, keys []value) string {
	switch layout := t.layout; layout.Strategy {
	case DirectAddressJoin:
		return layout.domain.emitOffset(k, keys[0])
	case RankedBitmapJoin:
		return fmt.Sprintf("rank_of_bit(%s, %s, %s)",
			k.params.bindAddress(layout.Bitmap.Bits), k.params.bindAddress(layout.Ranks), layout.domain.emitOffset(k, keys[0]))
	default:
		return fmt.Sprintf("%s & (%s - 1)", emitDecodedHash(k, keys), k.params.bindInteger(layout.BucketCount))
	}
}

// buildStep emits code for one build row that can match.
type buildStep func(k *kernelBuilder, keys []value, rowIndex string)

func (t *joinTableBuilder) generateBuilders(g *generator) {
	switch t.layout.Strategy {
	case NestedLoopJoin:
	case BitmapJoin:
		t.generateBuildPass(g, t.emitBitmapInsert)
	case RankedBitmapJoin:
		t.generateBuildPass(g, t.emitBitmapInsert)
		t.generateRankPass(g)
		t.generateBuildPass(g, t.emitChainInsert)
	default:
		t.generateBuildPass(g, t.emitBitmapInsert, t.emitChainInsert)
	}
}

func (t *joinTableBuilder) emitBitmapInsert(k *kernelBuilder, keys []value, _ string) {
	if bitmap := t.layout.Bitmap; bitmap != nil {
		bitmap.emitInsert(k, keys[bitmap.domain.keyIndex])
	}
}

func (t *joinTableBuilder) emitChainInsert(k *kernelBuilder, keys []value, rowIndex string) {
	if t.layout.Strategy == RankedBitmapJoin { // Cancellation may have left the bitmap incomplete.
		k.src.openBlock("if (%s)", t.layout.Bitmap.emitContains(k, keys[0]))
	}
	k.src.emit("insert_into_chain(%s, %s, %s, %s);", k.params.bindAddress(t.layout.Heads), k.params.bindAddress(t.layout.Links), t.emitBucket(k, keys), rowIndex)
}

// generateBuildPass adds a builder that applies steps to the build rows.
func (t *joinTableBuilder) generateBuildPass(g *generator, steps ...buildStep) {
	p := g.newPipeline(g.outputOf(t.probe.Build.Stage), MaxRelationRows)
	p.openRowLoop()
	keys := loadColumns(p.kernel, t.keys, p.rowIndex.code)
	p.kernel.src.openBlock("if (%s)", t.formatCanMatch(keys))
	for _, step := range steps {
		step(p.kernel, keys, p.rowIndex.code)
	}
	t.layout.Builders = append(t.layout.Builders, p.finish())
}

// generateRankPass adds a builder that computes Ranks from the bitmap.
func (t *joinTableBuilder) generateRankPass(g *generator) {
	p := g.newPipeline(g.newRelation(t.layout.Bitmap.vectorCount()), MaxRelationRows)
	k := p.kernel
	k.src.emit("rank_bits(%s, %s, %s);", k.params.bindAddress(t.layout.Bitmap.Bits), k.params.bindAddress(t.layout.Ranks), k.params.bindInteger(p.layout.End))
	t.layout.Builders = append(t.layout.Builders, p.finish())
}
