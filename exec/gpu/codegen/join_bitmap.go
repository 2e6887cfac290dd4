package codegen

import (
	"fmt"
	"math/bits"
)

const (
	// bitmapVectorBytes is the part of a bitmap that a thread ranks at once.
	bitmapVectorBytes = 4 * VectorRows
	// A bitmap of up to 2^l1CacheLog2Bits bits fits in a multiprocessor's L1 cache, which serves random
	// reads five times as fast as the L2 cache.
	l1CacheLog2Bits = 20
	// A summary bitmap is used if at most 1/summarySparsity of its bits can be set.
	summarySparsity = 4
)

// keyDomain maps the integers in the range of one build key to offsets from 0.
type keyDomain struct {
	keyIndex int
	size     uint64
	// The slots hold the range's minimum and size.
	minSlot, sizeSlot Slot
}

func newKeyDomain(slots *slotTable, keyIndex int, key *Column) keyDomain {
	size, _ := key.domainSize()
	return keyDomain{keyIndex, size, slots.newSlot("key minimum", key.Range.Min.Lo), slots.newSlot("key domain size", size)}
}

// emitOffset returns the offset of v, or the domain's size if v is NULL or out of range. Tables have
// one extra entry for that case, which stays empty.
func (d keyDomain) emitOffset(k *kernelBuilder, v value) string {
	minimum := k.params.bindWord(d.minSlot)
	return k.src.declareConst("Word", "%s ? %s : key_offset(%s, %s, %[2]s)", v.isNull, k.params.bindWord(d.sizeSlot), v.code, minimum)
}

// KeyBitmap has a bit for each value of one key that occurs on the build side.
type KeyBitmap struct {
	Bits AddressSlot
	// Summary is null, or a bitmap with a bit for each range of values of which any occurs. It saves
	// most probes an access to a large, sparse bitmap.
	Summary AddressSlot

	domain keyDomain
	// shiftSlot holds summaryShift.
	shiftSlot Slot
}

func newKeyBitmap(slots *slotTable, domain keyDomain) *KeyBitmap {
	b := &KeyBitmap{Bits: slots.newAddress("key bitmap"), Summary: slots.newAddress("summary bitmap"), domain: domain}
	b.shiftSlot = slots.newSlot("summary shift", uint64(b.summaryShift()))
	return b
}

func (b *KeyBitmap) vectorCount() int64 { return int64(b.domain.size/(8*bitmapVectorBytes)) + 1 }

// Bytes returns the size of Bits. It includes a last vector that the ranking kernel uses as a counter.
func (b *KeyBitmap) Bytes() int64 { return (b.vectorCount() + 1) * bitmapVectorBytes }

// summaryShift returns the number of low offset bits that the summary drops, or 0 if there is no summary.
func (b *KeyBitmap) summaryShift() int { return max(0, bits.Len64(b.domain.size)-l1CacheLog2Bits) }

// SummaryBytes returns the size of Summary for rowCount build rows, or 0 if it should stay null.
func (b *KeyBitmap) SummaryBytes(rowCount int64) int64 {
	bitCount := int64(b.domain.size>>b.summaryShift()) + 1
	if b.summaryShift() == 0 || rowCount*summarySparsity > bitCount {
		return 0
	}
	return BitmapBytes(bitCount)
}

func (b *KeyBitmap) formatSummary(k *kernelBuilder) string {
	return fmt.Sprintf("SummaryBitmap{%s, (u32)%s}", k.params.bindAddress(b.Summary), k.params.bindWord(b.shiftSlot))
}

func (b *KeyBitmap) emitInsert(k *kernelBuilder, v value) {
	offset := b.domain.emitOffset(k, v)
	if k.src.emit("set_bit(%s, %s);", k.params.bindAddress(b.Bits), offset); b.summaryShift() > 0 {
		k.src.emit("%s.add(%s);", b.formatSummary(k), offset)
	}
}

// emitContains returns the condition that v occurs on the build side.
func (b *KeyBitmap) emitContains(k *kernelBuilder, v value) string {
	offset := b.domain.emitOffset(k, v)
	if b.summaryShift() > 0 {
		offset = fmt.Sprintf("%s.may_contain(%s) ? %[2]s : %s", b.formatSummary(k), offset, k.params.bindWord(b.domain.sizeSlot))
	}
	return fmt.Sprintf("has_bit(%s, %s)", k.params.bindAddress(b.Bits), offset)
}
