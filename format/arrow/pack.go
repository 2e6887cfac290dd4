package arrow

import (
	"context"

	"github.com/gsqld/gsqld/column"
)

// Packed is a column that has been laid out by itself, in the server's own memory.
type Packed struct {
	// Body is the buffers and their padding.
	Body   []byte
	column Column
}

// Pack lays out batches of one column. It calls admit with the size of the body.
func Pack(ctx context.Context, field column.Field, batches []*column.Batch, admit AdmitFunc) (*Packed, error) {
	fields := []column.Field{field}
	l := Measure(fields, batches)
	if err := admit(l.usedBytes); err != nil {
		return nil, err
	}
	body := make([]byte, l.usedBytes)
	if err := l.Fill(ctx, body, fields, batches); err != nil {
		return nil, err
	}
	return &Packed{Body: body, column: l.Columns[0]}, nil
}

// AddPacked allocates space for another column. The caller copies p.Body to the offset of its first buffer.
func (l *Layout) AddPacked(p *Packed) {
	l.Columns = append(l.Columns, p.column.shiftOffsets(l.usedBytes))
	l.usedBytes += int64(len(p.Body))
}

func (c *Column) shiftOffsets(offset int64) Column {
	moved := Column{Name: c.Name, NullCount: c.NullCount, arrowType: c.arrowType}
	for _, b := range c.Buffers {
		moved.Buffers = append(moved.Buffers, Extent{b.Offset() + offset, b.Size()})
	}
	for _, child := range c.Children {
		moved.Children = append(moved.Children, Child{child.shiftOffsets(offset), child.Length})
	}
	return moved
}
