package ipcexport

import (
	"context"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
)

// LeasesName is the SQL name of the relation that Leases returns.
const LeasesName = "gsql_leases"

// Overloads returns gsql_lease_renew, which gives the new expiry, and gsql_lease_close, which says
// whether the lease was open.
func (h *Holder) Overloads() []function.Overload {
	return []function.Overload{
		newLeaseFunction("gsql_lease_renew", column.TimestampTZ, func(id string) (column.Value, error) {
			l, err := h.renewLease(id)
			return l.expiresAt(), err
		}),
		newLeaseFunction("gsql_lease_close", column.Bool, func(id string) (column.Value, error) {
			wasOpen, err := h.closeLease(id)
			return column.BoolValue(wasOpen), err
		}),
	}
}

func newLeaseFunction(name string, result column.TypeID, body func(id string) (column.Value, error)) function.Overload {
	return function.Fixed(name, []column.TypeID{column.Text}, function.Function{
		Result: result.Type(), CanFail: true, Volatile: true, CanReturnNull: true,
		Eval: func(args []*column.Vector, out *column.Vector) error {
			for i, id := range args[0].Strings {
				value, err := body(id)
				if err != nil {
					return err
				}
				if out.Ints[i] = value.Int; value.Null {
					out.SetNull(i)
				}
			}
			return nil
		},
	})
}

// Leases returns gsql_leases, which lists the open leases that the holder can reach.
func (h *Holder) Leases() *catalog.VirtualTable {
	field := catalog.Field
	fields := []column.Field{
		field("lease_id", column.Text), field("role", column.Text), field("device_uuid", column.Text),
		field("size_bytes", column.Int8), field("row_count", column.Int8), field("created_at", column.TimestampTZ),
		field("expires_at", column.TimestampTZ), field("expired", column.Bool), field("held_here", column.Bool),
		field("delivery", column.Text), field("claimed", column.Bool),
	}
	return catalog.NewRowTable(LeasesName, fields, func(context.Context) (rows [][]column.Value, _ error) {
		for _, l := range h.registry.listLeases(h.canAccess) {
			rows = append(rows, []column.Value{
				column.TextValue(l.id), column.TextValue(l.role.Name), catalog.TextOrNull(l.result.DeviceUUID),
				column.IntValue(column.Int8, l.result.Size()), column.IntValue(column.Int8, l.result.Rows),
				column.IntValue(column.TimestampTZ, l.created.UnixMicro()), l.expiresAt(), column.BoolValue(l.isExpired()),
				column.BoolValue(l.holder == h), column.TextValue(l.getDeliveryName()), column.BoolValue(l.isClaimed()),
			})
		}
		return rows, nil
	})
}

func (l *lease) getDeliveryName() string {
	if l.ticket == "" {
		return "handle"
	}
	return "descriptor"
}

func (l *lease) expiresAt() column.Value {
	if l.isClaimed() {
		return column.Null(column.TimestampTZ.Type())
	}
	return column.IntValue(column.TimestampTZ, l.expires.UnixMicro())
}
