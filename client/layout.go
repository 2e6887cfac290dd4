package client

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// layout says where a result's columns lie in one allocation.
type layout struct {
	schema     *arrow.Schema
	size, rows int64
	columns    []columnLayout
}

type columnLayout struct {
	Name      string `json:"name"`
	NullCount int64  `json:"null_count"`
	// Buffers are offsets and sizes, in Arrow's order.
	Buffers [][2]int64 `json:"buffers"`
	// Children is for a list, which has one: its elements.
	Children []childLayout `json:"children,omitempty"`
}

type childLayout struct {
	columnLayout
	Length int64 `json:"length"`
}

// allBuffers returns the column's buffers and its children's.
func (c columnLayout) allBuffers() [][2]int64 {
	all := c.Buffers
	for _, child := range c.Children {
		all = slices.Concat(all, child.allBuffers())
	}
	return all
}

// data returns the column over slices of whole. The caller releases it.
func (c columnLayout) data(t arrow.DataType, length int64, whole *memory.Buffer) arrow.ArrayData {
	buffers := make([]*memory.Buffer, len(c.Buffers))
	for i, buffer := range c.Buffers {
		if i > 0 || c.NullCount > 0 {
			buffers[i] = memory.SliceBuffer(whole, int(buffer[0]), int(buffer[1]))
			defer buffers[i].Release()
		}
	}
	var children []arrow.ArrayData
	if list, isList := t.(arrow.VarLenListLikeType); isList {
		elements := c.Children[0].data(list.Elem(), c.Children[0].Length, whole)
		defer elements.Release()
		children = append(children, elements)
	}
	return array.NewData(t, int(length), buffers, children, int(c.NullCount), 0)
}

// decode reads the schema and the columns, and checks that the buffers lie within l.size.
func (l *layout) decode(schema, columns []byte) error {
	reader, err := ipc.NewReader(bytes.NewReader(schema))
	if err != nil {
		return fmt.Errorf("gsql: the result's schema: %w", err)
	}
	defer reader.Release()
	l.schema = reader.Schema()
	if err := json.Unmarshal(columns, &l.columns); err != nil {
		return fmt.Errorf("gsql: the result's layout: %w", err)
	}
	if len(l.columns) != l.schema.NumFields() {
		return fmt.Errorf("gsql: the result's layout has %d columns, and its schema %d", len(l.columns), l.schema.NumFields())
	}
	for i, column := range l.columns {
		if _, isList := l.schema.Field(i).Type.(arrow.VarLenListLikeType); isList && len(column.Children) != 1 {
			return fmt.Errorf("gsql: the list %q has %d children", column.Name, len(column.Children))
		}
		for _, buffer := range column.allBuffers() {
			if offset, size := buffer[0], buffer[1]; offset < 0 || size < 0 || size > l.size-offset {
				return fmt.Errorf("gsql: column %q lies outside the result's %d bytes", column.Name, l.size)
			}
		}
	}
	return nil
}

// record returns a record whose buffers are slices of whole, and so retain it.
func (l *layout) record(whole *memory.Buffer) arrow.RecordBatch {
	if l.rows == 0 {
		return emptyRecord(l.schema)
	}
	arrays := make([]arrow.Array, len(l.columns))
	for i, column := range l.columns {
		data := column.data(l.schema.Field(i).Type, l.rows, whole)
		defer data.Release()
		arrays[i] = array.MakeFromData(data)
		defer arrays[i].Release()
	}
	return array.NewRecordBatch(l.schema, arrays, l.rows)
}

func emptyRecord(schema *arrow.Schema) arrow.RecordBatch {
	builder := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	defer builder.Release()
	return builder.NewRecordBatch()
}

// encodeStream returns the records as an Arrow IPC stream. Without any, it is the schema alone.
func encodeStream(schema *arrow.Schema, records ...arrow.RecordBatch) ([]byte, error) {
	var stream bytes.Buffer
	writer := ipc.NewWriter(&stream, ipc.WithSchema(schema))
	for _, record := range records {
		if err := writer.Write(record); err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return stream.Bytes(), err
}
