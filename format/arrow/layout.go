// Package arrow converts batches to and from Arrow: a Layout of buffers in one allocation that processes
// share, on the host or on a GPU, and the IPC stream and file formats.
//
// Imported data is untrusted, and a client may modify shared memory while it is read. Every range is
// therefore copied first and validated afterwards, and every declared size is checked before it is allocated.
package arrow

import (
	"bytes"
	"math"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/gsqld/gsqld/column"
)

const (
	bufferAlignment = 256
	// gpuPageBytes is the size of a GPU page. A process that maps an allocation can read its pages entirely.
	gpuPageBytes = 2 << 20
)

// A column's buffers, in Arrow's order. For strings, Values holds the offsets into Bytes, and for a
// list those into its child.
const (
	Validity = iota
	Values
	Bytes
)

// Layout has the offsets of a result's buffers in an allocation.
type Layout struct {
	Rows    int64
	Columns []Column

	// usedBytes is the end of the last buffer's padding.
	usedBytes int64
}

// Column has the offsets of a column's buffers. One without NULLs may have an empty validity buffer.
type Column struct {
	Name      string   `json:"name"`
	NullCount int64    `json:"null_count"`
	Buffers   []Extent `json:"buffers"`
	// Children is for a list, which has one: the elements of all its rows.
	Children []Child `json:"children,omitempty"`

	arrowType arrow.DataType
}

// Child is a column within another, with a length of its own.
type Child struct {
	Column
	Length int64 `json:"length"`
}

// Extent is a buffer's offset and size.
type Extent [2]int64

// Offset returns where the buffer starts.
func (e Extent) Offset() int64 { return e[0] }

// Size returns the buffer's bytes, without padding.
func (e Extent) Size() int64 { return e[1] }

func (e Extent) sliceOf(memory []byte) []byte { return memory[e.Offset():][:e.Size()] }

// NewLayout returns a layout without columns.
func NewLayout(rows int64) *Layout { return &Layout{Rows: rows, Columns: []Column{}} }

// columnSize determines the sizes of a column's buffers.
type columnSize struct {
	length, stringBytes int64
	nullable            bool
}

// Add allocates buffers for another column. The caller fills them and sets NullCount. An array gets no
// space for elements: see Pack.
func (l *Layout) Add(field column.Field, nullable bool, stringBytes int64) {
	l.Columns = append(l.Columns, l.allocateColumn(field, columnSize{l.Rows, stringBytes, nullable}, columnSize{}))
}

func (l *Layout) allocateColumn(field column.Field, size, elements columnSize) Column {
	c := Column{Name: field.Name}
	addBuffer := func(size int64) {
		c.Buffers = append(c.Buffers, Extent{l.usedBytes, size})
		l.usedBytes += roundUp(size, bufferAlignment)
	}
	bitmapBytes, offsets := (size.length+7)/8, size.length+min(l.Rows, 1)
	addBuffer(bitmapBytes * column.BoolInt(size.nullable))
	if t := field.Type; t.ID.IsArray() {
		c.arrowType = getListType(t, elements)
		addBuffer(c.Width() * offsets)
		c.Children = []Child{{l.allocateColumn(column.Field{Name: "item", Type: t.Element()}, elements, columnSize{}), elements.length}}
		return c
	}
	c.arrowType = getArrowType(field.Type, size.stringBytes > math.MaxInt32)
	switch {
	case field.Type.ID == column.Bool:
		addBuffer(bitmapBytes)
	case field.Type.Physical() == column.PhysicalString:
		addBuffer(c.Width() * offsets)
		addBuffer(size.stringBytes)
	default:
		addBuffer(c.Width() * size.length)
	}
	return c
}

// Width returns the bytes of each entry in the Values buffer, or 0 for booleans.
func (c *Column) Width() int64 { return getElementWidth(c.arrowType) }

// Used returns the bytes that the buffers occupy. The rest of the allocation is never accessed.
func (l *Layout) Used() int64 { return l.usedBytes }

// Size returns the bytes of the allocation. A result without rows has none.
func (l *Layout) Size() int64 { return roundUp(max(l.usedBytes, min(l.Rows, 1)), gpuPageBytes) }

// Schema returns an IPC stream with no batches, which reads both as a stream and as a schema.
func (l *Layout) Schema() ([]byte, error) {
	var message bytes.Buffer
	err := ipc.NewWriter(&message, ipc.WithSchema(l.buildSchema())).Close()
	return message.Bytes(), err
}

func (l *Layout) buildSchema() *arrow.Schema {
	fields := make([]arrow.Field, len(l.Columns))
	for i, c := range l.Columns {
		fields[i] = arrow.Field{Name: c.Name, Type: c.arrowType, Nullable: true}
	}
	return arrow.NewSchema(fields, nil)
}

func roundUp(n, step int64) int64 { return (n + step - 1) / step * step }

// castBytes returns memory, which must be aligned for T, as values of T.
func castBytes[T any](memory []byte) []T {
	var zero T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory))), len(memory)/int(unsafe.Sizeof(zero)))
}
