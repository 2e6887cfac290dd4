package resident

import (
	"github.com/gsqld/gsqld/column/encoding"
	"github.com/gsqld/gsqld/exec/gpu/device"
)

// rowEncoder writes rows [from, to) of a block.
type rowEncoder func(out []byte, from, to int)

func (col *Column) uploadBlockRange(s *stager, plan *chunkPlan, i int, arrays Arrays) error {
	block := plan.ranges[i].block.Value()
	if col.Nullable {
		if err := uploadRows(s, plan, i, arrays.Nulls, 1, block.WriteNullFlags); err != nil {
			return err
		}
	}
	switch {
	case col.isPlainString():
		return uploadStrings(s, plan, i, arrays.Values, col.Width)
	case col.Dictionary != nil:
		return uploadRows(s, plan, i, arrays.Values, col.Width, col.Dictionary.newCodeEncoder(block, col.Width))
	default:
		return uploadRows(s, plan, i, arrays.Values, col.Width, func(out []byte, from, to int) {
			block.WriteValues(out, col.Width, from, to)
		})
	}
}

// uploadRows uploads a block range's part of an array. The last range repeats its last row up to a whole row
// vector: pushed-down predicates run on the padding too, and are proven safe only for the column's values.
func uploadRows(s *stager, plan *chunkPlan, i int, array device.Ptr, width int, encode rowEncoder) error {
	p := plan.ranges[i]
	rows := p.to - p.from
	count := rows
	if i == len(plan.ranges)-1 {
		count = plan.paddedRows() - p.chunkOffset
	}
	return s.upload(array.Plus(int64(p.chunkOffset*width)), count, width, func(out []byte, from, to int) {
		encode(out, p.from+min(from, rows), p.from+min(to, rows))
		for padding := max(from, rows); padding < to; padding++ {
			encode(out[(padding-from)*width:], p.to-1, p.to)
		}
	})
}

func (d *Dictionary) newCodeEncoder(block *encoding.Block, width int) rowEncoder {
	translation := make([]int16, block.StoredStringCount())
	for i := range translation {
		translation[i] = d.codes[block.StoredString(i)]
	}
	return func(out []byte, from, to int) { block.WriteCodes(out, width, from, to, translation) }
}

func countStringBytes(block *encoding.Block, from, to int) (bytes int) {
	if contiguous, ok := block.ContiguousStrings(from, to); ok {
		return len(contiguous)
	}
	for s := range block.Strings(from, to) {
		bytes += len(s)
	}
	return bytes
}

// uploadStrings uploads a block range's part of a chunk of plain strings, as chunk_string reads it.
// width is the size of an offset: 4 or 8.
func uploadStrings(s *stager, plan *chunkPlan, i int, chunk device.Ptr, width int) error {
	p := plan.ranges[i]
	block, start, offsetCount := p.block.Value(), (plan.rows+1)*width+plan.stringStarts[i], p.to-p.from
	if i == len(plan.ranges)-1 {
		offsetCount++
	}
	next := start
	err := s.upload(chunk.Plus(int64(p.chunkOffset*width)), offsetCount, width, func(out []byte, from, to int) {
		firstRow, endRow := p.from+from, min(p.from+to, p.to)
		if width == 4 {
			next = writeOffsets(device.ViewAs[int32](out)[:to-from], block, firstRow, endRow, next)
		} else {
			next = writeOffsets(device.ViewAs[int64](out)[:to-from], block, firstRow, endRow, next)
		}
	})
	if err != nil {
		return err
	}
	contiguous, isContiguous := block.ContiguousStrings(p.from, p.to)
	row, copiedBytes := p.from, 0 // copiedBytes of the string of row are already uploaded
	return s.upload(chunk.Plus(int64(start)), next-start, 1, func(out []byte, from, _ int) {
		if isContiguous {
			copy(out, contiguous[from:])
			return
		}
		for value := range block.Strings(row, p.to) {
			n := copy(out, value[copiedBytes:])
			if out, copiedBytes = out[n:], copiedBytes+n; copiedBytes < len(value) {
				return
			}
			row, copiedBytes = row+1, 0
		}
	})
}

// writeOffsets fills out with the start offsets of rows [from, to), the first of which is offset, and
// then their end offset if out has one more element. It returns the end offset.
func writeOffsets[T int32 | int64](out []T, block *encoding.Block, from, to, offset int) int {
	i := 0
	for s := range block.Strings(from, to) {
		out[i], i, offset = T(offset), i+1, offset+len(s)
	}
	if i < len(out) {
		out[i] = T(offset)
	}
	return offset
}
