package client

import (
	"context"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/gsqld/gsqld/client/internal/cuda"
)

// GPUResult is a query's rows in the memory of the server's GPU. It must be closed.
type GPUResult struct {
	Schema *arrow.Schema
	Rows   int64
	// Delivery is ByDescriptor or ByHandle.
	Delivery Delivery
	// Device is the GPU's ordinal in this process. The result is mapped in its primary context.
	Device int

	own    *reference
	placed deviceLayout
}

// SelectGPU runs a query and maps its result, which is complete: any stream may read it at once. A
// Delivery, a MaxRows and pgx.NamedArgs may come before the arguments.
func (c *Client) SelectGPU(ctx context.Context, query string, args ...any) (*GPUResult, error) {
	conn, err := c.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Release()
	r, err := newRequest(ctx, conn.Conn(), query, args)
	if err != nil {
		return nil, err
	}
	device, err := c.deviceOf(r.server)
	switch {
	case err != nil:
		return nil, err
	case r.delivery == ByWire:
		return nil, errors.New("gsql: ByWire is for Select")
	case r.delivery != ByHandle:
		// Not every GPU has memory that a descriptor can stand for.
		result, err := r.selectVirtual(ctx, device)
		if r.delivery != Auto || !errors.Is(err, errUnclaimed) && sqlState(err) != notSupported {
			return result, err
		}
	}
	return r.selectByHandle(ctx, device, conn)
}

func (r request) selectVirtual(ctx context.Context, device cuda.Device) (*GPUResult, error) {
	var memory cuda.Memory
	l, own, err := r.exportByDescriptor(ctx, "gsql_export_gpu_descriptor", func(descriptor int, size int64) (_ func() error, err error) {
		memory, err = device.Map(descriptor, size)
		return memory.Free, err
	})
	if err != nil {
		return nil, err
	}
	return newGPUResult(ByDescriptor, own, deviceLayout{l.layout, device, memory.Ptr}), nil
}

// selectByHandle takes the request's connection out of the pool if there is memory to hold.
func (r request) selectByHandle(ctx context.Context, device cuda.Device, conn *pgxpool.Conn) (*GPUResult, error) {
	var handle []byte
	l, err := r.export(ctx, "gsql_export_gpu", "ipc_handle", &handle)
	if err != nil {
		return nil, err
	}
	if handle == nil {
		if err := l.close(r.conn); err != nil {
			return nil, err
		}
		return newGPUResult(ByHandle, newMapping(nothingToFree), deviceLayout{l.layout, device, 0}), nil
	}
	release := l.keep(conn.Hijack())
	memory, err := device.OpenHandle(handle)
	if err != nil {
		return nil, errors.Join(err, release())
	}
	own := newMapping(func() error { return errors.Join(memory.Free(), release()) })
	return newGPUResult(ByHandle, own, deviceLayout{l.layout, device, memory.Ptr}), nil
}

func newGPUResult(delivery Delivery, own *reference, p deviceLayout) *GPUResult {
	return &GPUResult{Schema: p.schema, Rows: p.rows, Delivery: delivery, Device: p.device.Ordinal(), own: own, placed: p}
}

// View returns the result's device pointers. They are valid until the view is released, even if the
// result or the client is closed first.
func (r *GPUResult) View() (*View, error) { return r.placed.view(r.own) }

// Close bars new views. If none is held, it waits for the device, and the server has its memory back
// when Close returns. Closing again does nothing.
func (r *GPUResult) Close() error { return r.own.release() }
