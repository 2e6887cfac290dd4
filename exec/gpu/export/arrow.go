package export

import (
	"context"
	"errors"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/exec/gpu/lib"
	"github.com/gsqld/gsqld/format/arrow"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// Allocator provides the memory of an Arrow export.
type Allocator struct {
	// Admit approves the export's size. AdmitOnHost approves the host memory that array columns use
	// while the export is written.
	Admit, AdmitOnHost arrow.AdmitFunc
	// Allocate returns export.Size() bytes of device memory, and sets export.Free.
	Allocate func(export *arrow.Export) (device.Ptr, error)
}

// columnWriter writes one column: by uploading packed if that is set, and otherwise by launching function.
type columnWriter struct {
	function string
	args     lib.ColumnArgs
	packed   *arrow.Packed
}

// ToArrow writes r, whose columns have the given fields, as Arrow buffers in device memory. It returns
// when they are complete. The caller frees the export.
func ToArrow(ctx context.Context, l Launcher, r Relation, fields []column.Field, allocator Allocator) (_ *arrow.Export, err error) {
	export := arrow.NewExport(arrow.NewLayout(r.RowCount))
	writers := make([]columnWriter, len(fields))
	// Arrays come first: a download releases the scratch memory that holds the prefix sums of addColumn.
	for i, field := range fields {
		if field.Type.ID.IsArray() {
			if writers[i].packed, err = packOnHost(ctx, l, field, Relation{r.Columns[i : i+1], r.RowCount}, allocator.AdmitOnHost); err != nil {
				return nil, err
			}
		}
	}
	for i, field := range fields {
		if packed := writers[i].packed; packed != nil {
			export.AddPacked(packed)
		} else if writers[i], err = addColumn(l, export.Layout, field, r.Columns[i]); err != nil {
			return nil, err
		}
	}
	if err := allocator.Admit(export.Size()); err != nil || r.RowCount == 0 {
		return export, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, l.Stream().Wait(), export.Free())
		}
	}()
	defer sqlerr.Recover(&err)
	base, err := allocator.Allocate(export)
	if err != nil {
		return nil, err
	}
	return export, writeColumns(l, export.Layout, base, writers)
}

// packOnHost downloads the only column of r, whose array encoding no kernel reads, and converts it to
// an Arrow list.
func packOnHost(ctx context.Context, l Launcher, field column.Field, r Relation, admit arrow.AdmitFunc) (*arrow.Packed, error) {
	var batches []*column.Batch
	err := Download(ctx, l, r, func(batch *column.Batch) error {
		batches = append(batches, batch)
		return admit(batch.Bytes())
	})
	if err != nil {
		return nil, err
	}
	return arrow.Pack(ctx, field, batches, admit)
}

// addColumn reserves the buffers of c in layout, and returns their writer.
func addColumn(l Launcher, layout *arrow.Layout, field column.Field, c Column) (w columnWriter, err error) {
	w = columnWriter{function: "write_numbers", args: c.newKernelArgs(layout.Rows)}
	var stringBytes int64
	switch t := field.Type; {
	case t.ID == column.Bool:
		w.function = "write_booleans"
	case t.ID == column.Interval:
		w.function = "write_intervals"
	case t.ID == column.Time:
		w.function = "write_times"
	case t.Physical() == column.PhysicalString:
		if t.ID == column.Char {
			w.args.PadToLength = int64(t.Length)
		}
		w.function = "write_strings"
		stringBytes, err = w.args.MeasureStrings(l)
	}
	layout.Add(field, c.Nullable, stringBytes)
	return w, err
}

// writeColumns fills the allocation at base, and sets the null counts in layout.
func writeColumns(l Launcher, layout *arrow.Layout, base device.Ptr, writers []columnWriter) error {
	if err := errors.Join(l.ResetControl(), zeroPadding(l.Stream(), layout, base)); err != nil {
		return err
	}
	var validCount int64 // The validity kernels add to one counter.
	for i, w := range writers {
		c := &layout.Columns[i]
		if w.packed != nil {
			if err := l.Stream().Upload(base.Plus(c.Buffers[0].Offset()), w.packed.Body); err != nil {
				return err
			}
			continue
		}
		if w.args.Nulls != 0 {
			if err := w.args.Write(l, "write_validity", base.Plus(c.Buffers[arrow.Validity].Offset()), 0); err != nil {
				return err
			}
			control, err := l.Synchronize()
			if err != nil {
				return err
			}
			c.NullCount, validCount = layout.Rows-(control.OutputRows-validCount), control.OutputRows
		}
		w.args.OutputBytes = base.Plus(c.Buffers[len(c.Buffers)-1].Offset())
		if err := w.args.Write(l, w.function, base.Plus(c.Buffers[arrow.Values].Offset()), c.Width()); err != nil {
			return err
		}
	}
	_, err := l.Synchronize()
	return err
}

// zeroPadding clears the bytes between and after the buffers, which the kernels overwrite completely.
// It also clears the elements of a list, so it must precede their upload.
func zeroPadding(stream device.Stream, layout *arrow.Layout, base device.Ptr) (err error) {
	var end int64
	zeroUpTo := func(next int64) {
		if err == nil && end < next {
			err = stream.Zero(base.Plus(end), next-end)
		}
	}
	for _, c := range layout.Columns {
		for _, buffer := range c.Buffers {
			zeroUpTo(buffer.Offset())
			end = buffer.Offset() + buffer.Size()
		}
	}
	zeroUpTo(layout.Size())
	return err
}
