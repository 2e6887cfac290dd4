package segment

import (
	"encoding/binary"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/encoding"
	"github.com/gsqld/gsqld/internal/wide"
	"github.com/gsqld/gsqld/storage/internal/vfs"
)

// This file serializes blocks, whose buffers only package encoding interprets. docs/storage.md specifies the format.

// BlockDescriptor is the manifest's record of a block: its statistics and the location of its buffers.
type BlockDescriptor struct {
	Width     int    `json:"width"`
	NullCount int    `json:"nulls,omitempty"`
	Range     []byte `json:"range,omitempty"`
	// One of these has the sketch: every register, or three bytes for each that is not zero.
	Sketch       []byte `json:"sketch,omitempty"`
	SparseSketch []byte `json:"sparse_sketch,omitempty"`
	// File is 0 for a block that is stored in the record's payload.
	File uint64 `json:"file,omitempty"`
	Placement
}

// Placement locates a block's buffers: consecutive from Offset, each padded to the alignment.
type Placement struct {
	Offset   int    `json:"offset"`
	Sizes    [4]int `json:"sizes"`
	Checksum uint32 `json:"checksum"`
}

const alignment = 16

func getPadding(size int) int { return -size & (alignment - 1) }

func (p Placement) end() int {
	end := p.Offset
	for _, size := range p.Sizes {
		end += size + getPadding(size)
	}
	return end
}

// Payload is the contents of a segment file or of a manifest record's payload, as chunks that share the blocks' memory.
type Payload struct {
	Chunks [][]byte
	size   int
}

func (payload *Payload) add(b *encoding.Block) Placement {
	p := Placement{Offset: payload.size}
	for i, data := range b.Buffers() {
		pad := make([]byte, getPadding(len(data)))
		p.Sizes[i], p.Checksum = len(data), vfs.Checksum(vfs.Checksum(p.Checksum, data), pad)
		payload.Chunks = append(payload.Chunks, data, pad)
	}
	payload.size = p.end()
	return p
}

// attach points a block at its buffers, without reading them.
func (p Placement) attach(b *encoding.Block, contents []byte) {
	var buffers encoding.Buffers
	offset := p.Offset
	for i, size := range p.Sizes {
		if size > 0 {
			buffers[i] = contents[offset : offset+size : offset+size]
		}
		offset += size + getPadding(size)
	}
	b.SetBuffers(buffers)
}

// Describe returns the descriptor of b. If b is in no file, it adds the buffers of b to the payload.
func (payload *Payload) Describe(b *encoding.Block) BlockDescriptor {
	d := BlockDescriptor{Width: b.FormatTag(), NullCount: b.NullCount}
	if b.Range != (column.Range{}) {
		d.Range = appendInt128(appendInt128(nil, b.Range.Min), b.Range.Max)
	}
	d.Sketch, d.SparseSketch = b.Distinct.Serialize()
	if e, ok := b.Source.(*extent); ok {
		d.File, d.Placement = e.file.id, e.Placement
	} else {
		d.Placement = payload.add(b)
	}
	return d
}

// LoadBlock returns the block that d describes, without reading it. Its buffers point into payload, which must be
// aligned, or into a file, which it maps. It may be called only before the first Pin.
func (s *FileSet) LoadBlock(d BlockDescriptor, t column.Type, rowCount int, payload []byte) (*encoding.Block, error) {
	b, err := encoding.Restore(t, rowCount, d.Width)
	if err != nil {
		return nil, err
	}
	b.NullCount, b.Distinct = d.NullCount, encoding.RestoreSketch(d.Sketch, d.SparseSketch)
	if len(d.Range) > 0 {
		b.Range = column.Range{Min: readInt128(d.Range), Max: readInt128(d.Range[16:])}
	}
	if d.File != 0 {
		return s.openFile(d.File).attach(b, d.Placement), nil
	}
	d.attach(b, payload)
	return b, nil
}

// attach returns a copy of b whose buffers are at p in f. They are nil if that range is not mapped.
func (f *file) attach(b *encoding.Block, p Placement) *encoding.Block {
	b = new(*b)
	b.Source = &extent{file: f, Placement: p}
	b.SetBuffers(encoding.Buffers{})
	if p.end() <= len(f.contents) {
		p.attach(b, f.contents)
	}
	return b
}

func appendInt128(dst []byte, v wide.Int128) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, v.Lo), uint64(v.Hi))
}

func readInt128(src []byte) wide.Int128 {
	return wide.Int128{Lo: binary.LittleEndian.Uint64(src), Hi: int64(binary.LittleEndian.Uint64(src[8:]))}
}
