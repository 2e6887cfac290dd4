package ipcexport

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
)

// ByHandle returns a relation that, when scanned, calls produce and leases the result. Its one row contains
// the CUDA IPC handle.
func (h *Holder) ByHandle(name string, duration time.Duration, produce Producer) *catalog.VirtualTable {
	fields := getExportFields(catalog.Field("ipc_handle", column.Bytea))
	return catalog.NewRowTable(name, fields, func(ctx context.Context) ([][]column.Value, error) {
		l, err := h.export(ctx, duration, produce)
		if err != nil {
			return nil, err
		}
		return newExportRow(l, bytesValue(l.result.Handle))
	})
}

// ByDescriptor is ByHandle for a result backed by a file descriptor. Its row contains the socket path and the
// ticket. The lease of an empty result is closed immediately.
func (h *Holder) ByDescriptor(name string, duration time.Duration, produce Producer) *catalog.VirtualTable {
	fields := getExportFields(catalog.Field("socket_path", column.Text), catalog.Field("ticket", column.Text))
	return catalog.NewRowTable(name, fields, func(ctx context.Context) ([][]column.Value, error) {
		path, err := h.registry.SocketPath()
		if err != nil {
			return nil, err
		}
		l, err := h.export(ctx, duration, produce)
		if err == nil && l.ticket == "" {
			path = ""
			_, err = h.closeLease(l.id)
		}
		if err != nil {
			return nil, err
		}
		return newExportRow(l, catalog.TextOrNull(path), catalog.TextOrNull(l.ticket))
	})
}

func getExportFields(delivery ...column.Field) []column.Field {
	field := catalog.Field
	return slices.Concat([]column.Field{field("lease_id", column.Text), field("device_uuid", column.Text)}, delivery, []column.Field{
		field("size_bytes", column.Int8), field("row_count", column.Int8), field("arrow_schema", column.Bytea),
		field("layout", column.Text), field("expires_at", column.TimestampTZ),
	})
}

func newExportRow(l lease, delivery ...column.Value) ([][]column.Value, error) {
	schema, schemaErr := l.result.Schema()
	layout, layoutErr := json.Marshal(l.result.Columns)
	row := slices.Concat([]column.Value{column.TextValue(l.id), catalog.TextOrNull(l.result.DeviceUUID)}, delivery, []column.Value{
		column.IntValue(column.Int8, l.result.Size()), column.IntValue(column.Int8, l.result.Rows), bytesValue(schema),
		column.TextValue(string(layout)), l.expiresAt(),
	})
	return [][]column.Value{row}, errors.Join(schemaErr, layoutErr)
}

func bytesValue(data []byte) column.Value {
	return column.Value{Type: column.Bytea.Type(), Null: data == nil, Str: string(data)}
}
