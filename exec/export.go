package exec

import (
	"context"
	"errors"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/gpu"
	"github.com/gsqld/gsqld/format/arrow"
	"github.com/gsqld/gsqld/internal/memfd"
	"github.com/gsqld/gsqld/planner/physical"
)

// ExportToGPU leaves a plan's result on the GPU. The caller frees it.
func (e *Executor) ExportToGPU(ctx context.Context, plan *physical.Plan, fields []column.Field, delivery gpu.Delivery, admit arrow.AdmitFunc) (*arrow.Export, error) {
	if err := arrow.CheckLayout(fields); err != nil {
		return nil, err
	}
	r := e.newExecution(ctx, plan)
	var export *arrow.Export
	err := r.execute(true, func(last *physical.Stage) error {
		if err := r.materializeStage(last); err != nil {
			return err
		}
		if !r.device.Holds(last) {
			if err := r.upload(last); err != nil {
				return err
			}
		}
		onHost := e.config.Memory.NewReservation()
		defer onHost.Release()
		exported, err := r.device.Export(last, fields, delivery, admit, onHost.Grow)
		if err == nil {
			export = exported
		}
		return err
	})
	if err != nil && export != nil {
		return nil, errors.Join(err, export.Free())
	}
	return export, err
}

// ExportToHost leaves a plan's result in a sealed memfd, which counts against the memory budget
// until the caller frees it.
func (e *Executor) ExportToHost(ctx context.Context, plan *physical.Plan, fields []column.Field, admit arrow.AdmitFunc) (*arrow.Export, error) {
	if err := arrow.CheckLayout(fields); err != nil {
		return nil, err
	}
	batchReservation := e.config.Memory.NewReservation()
	defer batchReservation.Release()
	var batches []*column.Batch
	_, err := e.Run(ctx, plan, func(batch *column.Batch) error {
		batches = append(batches, batch)
		return batchReservation.Grow(batch.Bytes())
	})
	if err != nil {
		return nil, err
	}
	export := arrow.NewExport(arrow.Measure(fields, batches))
	if err := admit(export.Size()); err != nil || export.Rows == 0 {
		return export, err
	}
	exportReservation := e.config.Memory.NewReservation()
	if err := exportReservation.Grow(export.Used()); err != nil {
		return nil, err
	}
	export.File, err = memfd.Sealed(export.Size(), func(memory []byte) error { return export.Fill(ctx, memory, fields, batches) })
	if err != nil {
		exportReservation.Release()
		return nil, err
	}
	export.Free = func() error {
		defer exportReservation.Release()
		return export.File.Close()
	}
	return export, nil
}

// Stream passes a plan's result to send as the chunks of an Arrow IPC stream.
func (e *Executor) Stream(ctx context.Context, plan *physical.Plan, fields []column.Field, send func(chunk string) error) error {
	stream := arrow.NewStreamWriter(fields, send)
	stream.Reservation = e.config.Memory.NewReservation()
	defer stream.Reservation.Release()
	if _, err := e.Run(ctx, plan, func(batch *column.Batch) error { return stream.Write(ctx, batch) }); err != nil {
		return err
	}
	return stream.Close(ctx)
}
