package gpu

import (
	"errors"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/exec/gpu/export"
	"github.com/gsqld/gsqld/format/arrow"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/physical"
)

// A downloaded batch of the result is emitted whole up to this size, so that several cores can format it.
const maxResultBatchBytes = 16 << 20

// Download emits the relation of a stage that has run on the GPU.
func (q *Query) Download(stage *physical.Stage, emit column.Emit) error {
	start := q.launcher.now()
	return export.Download(q.ctx, libraryLauncher{q}, q.stages[stage.Number].resolveOutput(), func(batch *column.Batch) error {
		q.launcher.recordTransfer(start)
		sliceRows := column.BatchRows
		if stage.Number == len(q.stages)-1 && batch.Bytes() <= maxResultBatchBytes {
			sliceRows = batch.Rows
		}
		for first := 0; first < batch.Rows; first += sliceRows {
			if err := emit(batch.Slice(first, min(first+sliceRows, batch.Rows))); err != nil {
				return err
			}
		}
		start = q.launcher.now()
		return nil
	})
}

// Delivery is the mechanism by which another process maps an export.
type Delivery int

// The deliveries: a CUDA IPC handle, or a file descriptor of CUDA virtual memory.
const (
	ByHandle Delivery = iota
	ByDescriptor
)

// Export writes the relation of the plan's last stage as Arrow buffers on the device. The caller frees
// the export, which outlives the query. admit approves its size, and admitOnHost the host memory that
// array columns use meanwhile.
func (q *Query) Export(stage *physical.Stage, fields []column.Field, delivery Delivery, admit, admitOnHost arrow.AdmitFunc) (*arrow.Export, error) {
	allocate := func(result *arrow.Export) (base device.Ptr, err error) {
		err = q.admission.Run(func() (err error) {
			base, err = q.engine.allocateExport(result, delivery)
			return err
		})
		return base, err
	}
	result, err := export.ToArrow(q.ctx, libraryLauncher{q}, q.stages[stage.Number].resolveOutput(), fields,
		export.Allocator{Admit: admit, AdmitOnHost: admitOnHost, Allocate: allocate})
	if result != nil {
		result.DeviceUUID = q.engine.info.UUID
	}
	return result, err
}

// allocateExport gives result a fresh driver allocation, which holds no data of any query or table.
// The caller must free result even after an error.
func (e *Engine) allocateExport(result *arrow.Export, delivery Delivery) (device.Ptr, error) {
	if delivery == ByHandle {
		buffer, err := e.memory.AllocateExact(result.Size())
		if err == nil {
			result.Free = func() error { return e.memory.Free(buffer) }
			result.Handle, err = e.device.GetIPCHandle(buffer.Ptr)
		}
		return buffer.Ptr, err
	}
	mapping, err := e.memory.AllocateMapping(result.Size())
	if errors.Is(err, errors.ErrUnsupported) {
		return 0, sqlerr.New(sqlerr.FeatureNotSupported, "this GPU cannot share memory by descriptor").
			WithHint("Export by handle, with gsql_export_gpu.")
	}
	if err == nil {
		result.File, result.Free = mapping.File, func() error { return e.memory.FreeMapping(mapping) }
	}
	return mapping.Ptr, err
}
