package aggregate

import (
	"math/bits"

	"github.com/gsqld/gsqld/exec/cpu/eval"
	"github.com/gsqld/gsqld/exec/cpu/internal/rowkey"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

// groupCache is one worker's direct-mapped cache from a row's key code to its group.
type groupCache struct {
	input *eval.DataChunk
	// encoders is empty if some key cannot be encoded.
	encoders []keyEncoder
	codes    []uint64
	entries  []cacheEntry
	// epoch changes when codes or groups are renumbered. Entries of other epochs are empty.
	epoch uint32
	// isPerfect is true if every code is a valid index of entries, and so needs no hashing.
	isPerfect bool

	// misses is the selection vector of the rows to look up in the table.
	misses []int32
	// groups has each row's group. Until resolveMisses, ^i stands for the group of misses[i].
	groups []int32

	// The miss rate is sampled over sampleBatches. If it is high, the cache is bypassed for bypassBatches.
	sampledBatches, sampledRows, sampledMisses int
	remainingBypassBatches                     int
}

type cacheEntry struct {
	code  uint64
	group int32
	epoch uint32
}

const (
	cacheIndexBits               = 14 // the entries then fit in part of a core's private cache
	sampleBatches, bypassBatches = 8, 120
)

func (c *groupCache) invalidate() {
	if c.epoch++; c.epoch == 0 {
		c.epoch, c.entries = 1, nil
	}
}

// probe reports whether the cache applies to the current batch and, if so, fills misses.
func (c *groupCache) probe() (bool, error) {
	if c.remainingBypassBatches > 0 || len(c.encoders) == 0 {
		c.remainingBypassBatches = max(c.remainingBypassBatches-1, 0)
		return false, nil
	}
	codeSpace, err := c.encodeKeys()
	if codeSpace == 0 {
		return false, err
	}
	// The size is bounded by the rows seen, so that a small query allocates little.
	if size := min(codeSpace, 1<<cacheIndexBits, 4*uint64(c.sampledRows+len(c.codes))); uint64(len(c.entries)) < size {
		c.entries = make([]cacheEntry, 1<<bits.Len64(size-1))
	}
	c.isPerfect = codeSpace <= uint64(len(c.entries))
	groups, misses, epoch := sliceutil.Resize(c.groups, len(c.codes)), c.misses[:0], c.epoch
	for row, code := range c.codes {
		entry := c.getEntry(code)
		if entry.code != code || entry.epoch != epoch {
			*entry = cacheEntry{code, ^int32(len(misses)), epoch}
			misses = append(misses, int32(row))
		}
		groups[row] = entry.group
	}
	c.groups, c.misses = groups, misses
	c.sampleMissRate()
	return true, nil
}

// encodeKeys fills codes and returns their exclusive upper bound, or 0 if the keys have no 64-bit code.
func (c *groupCache) encodeKeys() (codeSpace uint64, err error) {
	c.codes, codeSpace = sliceutil.ResizeZeroed(c.codes, c.input.RowCount()), 1
	for _, encoder := range c.encoders {
		radix, renumbered, err := encoder.prepareBatch()
		if renumbered {
			c.invalidate()
		}
		overflow, product := bits.Mul64(codeSpace, radix)
		if err != nil || overflow != 0 || radix == 0 {
			c.invalidate()
			c.remainingBypassBatches = sampleBatches
			return 0, err
		}
		codeSpace = product
		encoder.appendDigits(c.codes)
	}
	return codeSpace, nil
}

func (c *groupCache) getEntry(code uint64) *cacheEntry {
	if !c.isPerfect {
		code = code * rowkey.FibonacciMultiplier >> (64 - cacheIndexBits)
	}
	return &c.entries[code&uint64(len(c.entries)-1)]
}

func (c *groupCache) sampleMissRate() {
	c.sampledBatches, c.sampledRows, c.sampledMisses = c.sampledBatches+1, c.sampledRows+len(c.codes), c.sampledMisses+len(c.misses)
	if c.sampledBatches < sampleBatches {
		return
	}
	if 3*c.sampledMisses > 2*c.sampledRows {
		c.remainingBypassBatches = bypassBatches
	}
	c.sampledBatches, c.sampledRows, c.sampledMisses = 0, 0, 0
}

// resolveMisses caches missGroups[i] as the group of misses[i], and returns the groups of all rows.
func (c *groupCache) resolveMisses(missGroups []int32) []int32 {
	if len(missGroups) == 0 {
		return c.groups
	}
	for i, row := range c.misses {
		if entry := c.getEntry(c.codes[row]); entry.code == c.codes[row] {
			entry.group = missGroups[i]
		}
	}
	for row, group := range c.groups {
		missMask := group >> 31
		c.groups[row] = group&^missMask | missGroups[^group&missMask]&missMask
	}
	return c.groups
}
