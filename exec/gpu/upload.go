package gpu

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/gpu/codegen"
	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/exec/gpu/export"
	"github.com/gsqld/gsqld/exec/gpu/pool"
	"github.com/gsqld/gsqld/planner/physical"
)

// Upload copies the relation of a stage that ran on the CPU to the device.
func (q *Query) Upload(stage *physical.Stage, batches []*column.Batch) error {
	s := q.stages[stage.Number]
	arena := s.newArena()
	return q.admission.Run(func() (err error) {
		defer q.launcher.recordTransfer(q.launcher.now())
		s.uploaded, err = uploadRelation(q.launcher.stream, arena, q.memory, codegen.HostProperties(stage), batches)
		// A GPU stage that fell back to the CPU has another layout than its kernels. Only Export reads it.
		if err != nil || stage.Engine == physical.GPU {
			return err
		}
		q.program.slots.setInteger(s.layout.Output.RowCount, s.uploaded.RowCount)
		for i, c := range s.uploaded.Columns {
			q.program.slots.setColumn(s.layout.Output.Columns[i], c.Values, c.Nulls)
		}
		return nil
	})
}

// uploadRelation concatenates batches in device memory. The arenas are those of uploadValues.
func uploadRelation(stream device.Stream, arena, stringArena *pool.Arena, columns []codegen.ColumnProperties, batches []*column.Batch) (_ *export.Relation, err error) {
	r := &export.Relation{}
	for _, batch := range batches {
		r.RowCount += int64(batch.Rows)
	}
	if err := checkRelationRows(r.RowCount); err != nil {
		return nil, err
	}
	for i, properties := range columns {
		c, values := export.Column{ColumnProperties: properties}, &column.Vector{Type: properties.Type}
		for _, batch := range batches {
			values.AppendVector(batch.Columns[i])
		}
		nulls := make([]bool, r.RowCount)
		copy(nulls, values.Nulls)
		if c.Nulls, err = arena.Upload(stream, device.Bytes(nulls)); err != nil {
			return nil, err
		}
		if c.Values, err = uploadValues(stream, arena, stringArena, values); err != nil {
			return nil, err
		}
		r.Columns = append(r.Columns, c)
	}
	return r, nil
}

// uploadValues copies v to arena, in the layout of codegen.TypeProperties. Strings go to stringArena
// instead, because later relations point to their bytes.
func uploadValues(stream device.Stream, arena, stringArena *pool.Arena, v *column.Vector) (device.Ptr, error) {
	var data []byte
	switch width := codegen.TypeProperties(v.Type, false).Width(); {
	case v.Type.Physical() == column.PhysicalString:
		return stringArena.UploadStrings(stream, v.Strings)
	case v.Type.ID == column.Float4:
		data = narrow[float32](v.Floats)
	case v.Type.ID == column.Float8:
		data = device.Bytes(v.Floats)
	case width == 1:
		data = narrow[int8](v.Ints)
	case width == 2:
		data = narrow[int16](v.Ints)
	case width == 4:
		data = narrow[int32](v.Ints)
	case width == 8:
		data = device.Bytes(v.Ints)
	default:
		data = device.Bytes(v.Int128s)
	}
	return arena.Upload(stream, data)
}

// narrow converts each of values to To, and returns the bytes of the result.
func narrow[To int8 | int16 | int32 | float32, From int64 | float64](values []From) []byte {
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = To(v)
	}
	return device.Bytes(converted)
}
