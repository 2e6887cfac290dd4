package export

import (
	"context"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/internal/wide"
)

// downloadBatchRows is the number of rows that are copied to the host at once.
const downloadBatchRows = 1 << 16

// Download copies r to the host and emits it in batches. It releases the launcher's scratch memory.
func Download(ctx context.Context, l Launcher, r Relation, emit column.Emit) error {
	for first := int64(0); first < r.RowCount; first += downloadBatchRows {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		batch, err := downloadBatch(l, r.Columns, first, min(downloadBatchRows, r.RowCount-first))
		if err != nil {
			return err
		}
		if err := emit(batch); err != nil {
			return err
		}
	}
	return nil
}

func downloadBatch(l Launcher, columns []Column, first, rowCount int64) (*column.Batch, error) {
	batch := &column.Batch{Rows: int(rowCount)}
	for _, c := range columns {
		c = c.SkipRows(first)
		v := &column.Vector{Type: c.Type}
		if c.Nullable {
			v.Nulls = make([]bool, rowCount)
			if err := l.Stream().Download(device.Bytes(v.Nulls), c.Nulls); err != nil {
				return nil, err
			}
		}
		downloadValues := downloadFixedWidth
		if c.IsStringView() {
			downloadValues = downloadStrings
		}
		if err := downloadValues(l, c, rowCount, v); err != nil {
			return nil, err
		}
		batch.Columns = append(batch.Columns, v)
	}
	return batch, l.ReleaseScratch()
}

func downloadFixedWidth(l Launcher, c Column, rowCount int64, v *column.Vector) error {
	width := c.Width()
	data := make([]byte, rowCount*int64(width))
	if err := l.Stream().Download(data, c.Values); err != nil {
		return err
	}
	switch {
	case c.Type.ID == column.Float4:
		v.Floats = widen[float64, float32](data)
	case c.Type.ID == column.Float8:
		v.Floats = device.ViewAs[float64](data)
	case width == 16:
		v.Int128s = device.ViewAs[wide.Int128](data)
	case c.Dictionary != nil:
		v.Strings = make([]string, rowCount)
		for i, code := range decodeIntegers(data, width) {
			v.Strings[i] = c.Dictionary.Entries[code]
		}
	case c.Type.Physical() == column.PhysicalInt128:
		v.Int128s = make([]wide.Int128, rowCount)
		for i, n := range decodeIntegers(data, width) {
			v.Int128s[i] = wide.From64(n)
		}
	default:
		v.Ints = decodeIntegers(data, width)
	}
	return nil
}

func decodeIntegers(data []byte, width int) []int64 {
	switch width {
	case 1:
		return widen[int64, int8](data)
	case 2:
		return widen[int64, int16](data)
	case 4:
		return widen[int64, int32](data)
	default:
		return device.ViewAs[int64](data)
	}
}

// widen reads data as an array of From, and converts each element.
func widen[To int64 | float64, From int8 | int16 | int32 | float32](data []byte) []To {
	narrow := device.ViewAs[From](data)
	values := make([]To, len(narrow))
	for i, v := range narrow {
		values[i] = To(v)
	}
	return values
}

// downloadStrings first gathers the strings into one device buffer, because their bytes are scattered.
func downloadStrings(l Launcher, c Column, rowCount int64, v *column.Vector) error {
	args := c.newKernelArgs(rowCount)
	stringBytes, err := args.MeasureStrings(l)
	if err != nil {
		return err
	}
	offsetBytes := 8 * (rowCount + 1)
	buffer, err := l.AllocateScratch(offsetBytes + stringBytes)
	if err != nil {
		return err
	}
	args.OutputBytes = buffer.Plus(offsetBytes)
	if err := args.Write(l, "write_strings", buffer, 8); err != nil {
		return err
	}
	data := make([]byte, offsetBytes+stringBytes)
	if err := l.Stream().Download(data, buffer); err != nil {
		return err
	}
	offsets, text := device.ViewAs[int64](data[:offsetBytes]), string(data[offsetBytes:])
	v.Strings = make([]string, rowCount)
	for i := range v.Strings {
		v.Strings[i] = text[offsets[i]:offsets[i+1]]
	}
	return nil
}
