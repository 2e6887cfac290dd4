package encoding

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

const (
	sketchBits       = 11 // a standard error of 2.3%
	sketchRegisters  = 1 << sketchBits
	sparseEntryBytes = 3
)

// Sketch is a HyperLogLog summary of a set of values. The zero Sketch is the empty set.
type Sketch struct {
	// data is dense if it has sketchRegisters bytes, a rank for each register. Otherwise it is sparse: a 16-bit
	// index and a rank for each register that is not zero.
	data []byte
}

func newSketch() Sketch { return Sketch{make([]byte, sketchRegisters)} }

// RestoreSketch returns the sketch that has the given Serialize results. It keeps the slices.
func RestoreSketch(dense, sparse []byte) Sketch {
	if dense != nil {
		return Sketch{dense}
	}
	return Sketch{sparse}
}

// Serialize returns the sketch in one of its two forms. The caller must not modify it.
func (s Sketch) Serialize() (dense, sparse []byte) {
	if s.isDense() {
		return s.data, nil
	}
	return nil, s.data
}

// Bytes returns the size of the sketch.
func (s Sketch) Bytes() int { return len(s.data) }

func (s Sketch) isDense() bool { return len(s.data) == sketchRegisters }

// add requires a dense sketch.
func (s Sketch) add(hash uint64) {
	register := &s.data[hash>>(64-sketchBits)]
	if rank := uint8(bits.LeadingZeros64(hash<<sketchBits|1)) + 1; rank > *register {
		*register = rank
	}
}

// compact returns the smaller form of a dense sketch.
func (s Sketch) compact() Sketch {
	sparseBytes := sparseEntryBytes * (sketchRegisters - bytes.Count(s.data, []byte{0}))
	if sparseBytes > sketchRegisters {
		return s
	}
	sparse := make([]byte, 0, sparseBytes)
	for index := 0; len(sparse) < sparseBytes; index++ {
		if rank := s.data[index]; rank > 0 {
			sparse = append(binary.LittleEndian.AppendUint16(sparse, uint16(index)), rank)
		}
	}
	return Sketch{sparse}
}

// mergeInto raises each of registers to at least the sketch's rank.
func (s Sketch) mergeInto(registers *[sketchRegisters]byte) {
	if s.isDense() {
		for i, rank := range s.data {
			registers[i] = max(registers[i], rank)
		}
		return
	}
	for entry := range slices.Chunk(s.data, sparseEntryBytes) {
		register := &registers[binary.LittleEndian.Uint16(entry)]
		*register = max(*register, entry[2])
	}
}

// Union returns the sketch of both sets, and changes neither.
func (s Sketch) Union(other Sketch) Sketch {
	switch {
	case len(s.data) == 0:
		return other
	case len(other.data) == 0:
		return s
	}
	registers := s.expand()
	other.mergeInto(&registers)
	return Sketch{registers[:]}
}

func (s Sketch) expand() (registers [sketchRegisters]byte) {
	if s.isDense() {
		return [sketchRegisters]byte(s.data)
	}
	s.mergeInto(&registers)
	return registers
}

// Estimate returns about how many distinct values the set has.
func (s Sketch) Estimate() int64 {
	if len(s.data) == 0 {
		return 0
	}
	var registersOfRank [66]int
	for _, rank := range s.expand() {
		registersOfRank[rank]++
	}
	sum := 0.0
	for _, count := range slices.Backward(registersOfRank[:]) {
		sum = sum/2 + float64(count)
	}
	const m = float64(sketchRegisters)
	estimate := 0.7213 / (1 + 1.079/m) * m * m / sum
	if empty := registersOfRank[0]; empty > 0 && estimate < 2.5*m {
		// Counting the empty registers is more exact for small sets.
		estimate = m * math.Log(m/float64(empty))
	}
	return int64(math.Round(estimate))
}

// hashUint64 mixes the bits of x. Sketches are stored, so its seed is fixed.
func hashUint64(x uint64) uint64 {
	x = (x + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>31) * 0x94d049bb133111eb
	return (x ^ x>>29) * 0xbf58476d1ce4e5b9
}
