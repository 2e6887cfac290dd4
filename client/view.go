package client

import (
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gsqld/gsqld/client/internal/cuda"
)

// DeviceBuffer is a range of a GPU's memory. Ptr is a CUdeviceptr, which Go cannot dereference.
type DeviceBuffer struct {
	Ptr  uintptr
	Size int64
}

// DeviceColumn is an Arrow array in a GPU's memory.
type DeviceColumn struct {
	Name      string
	Type      arrow.DataType
	NullCount int64
	// Validity has a set bit for each row that is not NULL. It is empty if NullCount is 0.
	Validity DeviceBuffer
	// Offsets is for strings and binary values, whose bytes are in Values, and for lists, which have no Values.
	Offsets, Values DeviceBuffer
	// Elements is only for lists. It holds those of all rows, ElementCount in all.
	Elements     *DeviceColumn
	ElementCount int64
}

// buffers returns the column's buffers in Arrow's order.
func (c *DeviceColumn) buffers() []*DeviceBuffer {
	switch c.Type.(type) {
	case arrow.BinaryDataType:
		return []*DeviceBuffer{&c.Validity, &c.Offsets, &c.Values}
	case arrow.VarLenListLikeType:
		return []*DeviceBuffer{&c.Validity, &c.Offsets}
	default:
		return []*DeviceBuffer{&c.Validity, &c.Values}
	}
}

// DeviceRecord is columns of equal length in a GPU's memory. It does not own that memory.
type DeviceRecord struct {
	Rows    int64
	Columns []DeviceColumn
}

// View keeps a GPUResult mapped until it is released.
type View struct {
	DeviceRecord
	// Mapping is the whole allocation: the columns' buffers, and zeros between them.
	Mapping DeviceBuffer

	own    *reference
	placed deviceLayout
}

// deviceLayout is a layout at an address on a device.
type deviceLayout struct {
	layout
	device cuda.Device
	base   uintptr
}

func (p deviceLayout) view(from *reference) (*View, error) {
	v := &View{DeviceRecord: DeviceRecord{Rows: p.rows}, Mapping: DeviceBuffer{p.base, p.size}, placed: p}
	for i, laid := range p.columns {
		v.Columns = append(v.Columns, *p.column(laid, p.schema.Field(i).Type))
	}
	var err error
	if v.own, err = from.clone(); err != nil {
		return nil, err
	}
	return v, nil
}

func (p deviceLayout) column(laid columnLayout, t arrow.DataType) *DeviceColumn {
	column := &DeviceColumn{Name: laid.Name, Type: t, NullCount: laid.NullCount}
	for i, buffer := range column.buffers() {
		if p.rows > 0 && (i > 0 || laid.NullCount > 0) {
			*buffer = DeviceBuffer{p.base + uintptr(laid.Buffers[i][0]), laid.Buffers[i][1]}
		}
	}
	if list, isList := t.(arrow.VarLenListLikeType); isList {
		child := laid.Children[0]
		column.Elements, column.ElementCount = p.column(child.columnLayout, list.Elem()), child.Length
	}
	return column
}

// Retain returns another view of the same memory, to be released on its own.
func (v *View) Retain() (*View, error) { return v.placed.view(v.own) }

// Release ends the view. The last one of a closed result waits for the device and gives the memory
// back. Releasing again does nothing.
func (v *View) Release() error { return v.own.release() }

// Download copies a part of the view's mapping to the host.
func (v *View) Download(part DeviceBuffer) (data []byte, err error) {
	ref, err := v.own.clone()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, ref.release()) }()
	p := v.placed
	if part.Size != 0 && (part.Size < 0 || part.Size > p.size || part.Ptr-p.base > uintptr(p.size-part.Size)) {
		return nil, fmt.Errorf("gsql: %d bytes at %#x are not within the view", part.Size, part.Ptr)
	}
	data = make([]byte, part.Size)
	return data, p.device.Download(data, part.Ptr)
}

// Record copies the rows to the host. The record does not depend on the view.
func (v *View) Record() (arrow.RecordBatch, error) {
	var used int64
	for _, column := range v.placed.columns {
		for _, buffer := range column.allBuffers() {
			used = max(used, buffer[0]+buffer[1])
		}
	}
	data, err := v.Download(DeviceBuffer{v.placed.base, used})
	if err != nil {
		return nil, err
	}
	return v.placed.record(memory.NewBufferBytes(data)), nil
}
