package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
)

const (
	bufferAlignment = 256
	// allocationGranule keeps the program's other allocations off the pages that the server maps.
	allocationGranule = 2 << 20
)

// LoadTableGPU is LoadTable for columns on the server's GPU. They may lie in any allocations of its
// primary context: once the device is idle they are copied, within it, to one that the server reads.
func (c *Client) LoadTableGPU(ctx context.Context, table string, record DeviceRecord) (int64, error) {
	packed, err := pack(record)
	if err != nil {
		return 0, err
	}
	conn, err := c.Acquire(ctx)
	if err != nil {
		return 0, err
	}
	defer conn.Release()
	s, err := serverOf(ctx, conn.Conn())
	if err != nil {
		return 0, err
	}
	device, err := c.deviceOf(s)
	if err != nil {
		return 0, err
	}
	return load(ctx, conn.Conn(), table, packed.schema, func(l *loader) error {
		if record.Rows == 0 {
			return nil
		}
		memory, handle, err := device.Share(packed.size)
		if err != nil {
			return err
		}
		staged := deviceLayout{packed, device, memory.Ptr}
		if err = staged.fill(record); err == nil {
			err = l.insertShared(ctx, packed, handle)
		}
		return errors.Join(err, memory.Free())
	})
}

// pack lays the record out in one allocation.
func pack(record DeviceRecord) (layout, error) {
	l := layout{rows: record.Rows}
	fields := make([]arrow.Field, len(record.Columns))
	for i, column := range record.Columns {
		if column.Type == nil {
			return l, fmt.Errorf("gsql: column %q has no type", column.Name)
		}
		laid := columnLayout{Name: column.Name, NullCount: column.NullCount}
		for _, buffer := range column.buffers() {
			if buffer.Size < 0 || buffer.Size > 0 && buffer.Ptr == 0 {
				return l, fmt.Errorf("gsql: column %q has a buffer of %d bytes at %#x", column.Name, buffer.Size, buffer.Ptr)
			}
			laid.Buffers = append(laid.Buffers, [2]int64{l.size, buffer.Size})
			l.size += roundUp(buffer.Size, bufferAlignment)
		}
		fields[i], l.columns = arrow.Field{Name: column.Name, Type: column.Type, Nullable: true}, append(l.columns, laid)
	}
	l.schema, l.size = arrow.NewSchema(fields, nil), roundUp(max(l.size, 1), allocationGranule)
	return l, nil
}

func roundUp(size, unit int64) int64 { return (size + unit - 1) / unit * unit }

// fill copies the record that p was packed from, and returns when the copy is complete.
func (p deviceLayout) fill(record DeviceRecord) error {
	if err := p.device.Wait(); err != nil {
		return err
	}
	for i, column := range record.Columns {
		for j, buffer := range column.buffers() {
			if err := p.device.Copy(p.base+uintptr(p.columns[i].Buffers[j][0]), buffer.Ptr, buffer.Size); err != nil {
				return fmt.Errorf("gsql: column %q: %w", column.Name, err)
			}
		}
	}
	return p.device.Wait()
}

// insertShared returns only when the server has closed the handle, as the memory must not be freed
// before. So the end of ctx cancels the statement, where pgx would abandon it.
func (l *loader) insertShared(ctx context.Context, packed layout, handle []byte) error {
	schema, err := encodeStream(packed.schema)
	if err != nil {
		return err
	}
	columns, err := json.Marshal(packed.columns)
	if err != nil {
		return err
	}
	patient, canceled := context.WithoutCancel(ctx), make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(canceled)
		_ = l.conn.PgConn().CancelRequest(patient)
	})
	arguments := fmt.Sprintf("$1, %d, %d, $2, %s", packed.size, packed.rows, quote(string(columns)))
	err = l.insert(patient, packed.schema, "gsql_import_gpu", arguments, handle, schema)
	if !stop() {
		<-canceled
		return ctx.Err()
	}
	return err
}
