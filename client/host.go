package client

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Result is a query's rows in host memory. It must be closed.
type Result struct {
	Schema *arrow.Schema
	Rows   int64
	// Delivery is ByDescriptor or ByWire.
	Delivery Delivery

	own *reference
	// record returns a record that takes the reference over.
	record func(*reference) arrow.RecordBatch
}

// Select runs a query and returns its result in host memory, which is shared with the server if that
// is on this host. A Delivery, a MaxRows and pgx.NamedArgs may come before the arguments.
func (c *Client) Select(ctx context.Context, query string, args ...any) (*Result, error) {
	conn, err := c.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Release()
	r, err := newRequest(ctx, conn.Conn(), query, args)
	switch {
	case err != nil:
		return nil, err
	case r.delivery == ByHandle:
		return nil, errors.New("gsql: ByHandle is for SelectGPU")
	case r.delivery != ByWire:
		if result, err := r.selectShared(ctx); r.delivery != Auto || !errors.Is(err, errUnclaimed) {
			return result, err
		}
	}
	return r.selectByWire(ctx)
}

func (r request) selectShared(ctx context.Context) (*Result, error) {
	var data []byte
	l, own, err := r.exportByDescriptor(ctx, "gsql_export_host", func(descriptor int, size int64) (_ func() error, err error) {
		if size == 0 {
			return nothingToFree, nil
		}
		// Before Linux 6.7 a sealed file cannot be mapped as shared. Unwritten private pages are shared too.
		if data, err = syscall.Mmap(descriptor, 0, int(size), syscall.PROT_READ, syscall.MAP_PRIVATE); err != nil {
			return nil, fmt.Errorf("gsql: cannot map the result: %w", err)
		}
		return func() error { return syscall.Munmap(data) }, nil
	})
	if err != nil {
		return nil, err
	}
	return &Result{Schema: l.schema, Rows: l.rows, Delivery: ByDescriptor, own: own, record: func(ref *reference) arrow.RecordBatch {
		whole := memory.NewBufferWithAllocator(data, releaser{ref: ref})
		defer whole.Release()
		return l.record(whole)
	}}, nil
}

// releaser turns the last release of an Arrow buffer into that of a reference. Such a buffer is
// immutable, so Arrow calls only Free.
type releaser struct {
	memory.Allocator
	ref *reference
}

func (r releaser) Free([]byte) { _ = r.ref.release() }

// Record returns the rows as one record, which the caller must release. Its memory is read-only, and
// stays mapped past Close for as long as the record, or an array or slice of it, is retained. Go
// slices and strings taken from an array point into that memory, and do not retain it.
func (r *Result) Record() (arrow.RecordBatch, error) {
	ref, err := r.own.clone()
	if err != nil {
		return nil, err
	}
	return r.record(ref), nil
}

// Close bars new records. If none is held, the server has its memory back when Close returns.
// Closing again does nothing.
func (r *Result) Close() error { return r.own.release() }
