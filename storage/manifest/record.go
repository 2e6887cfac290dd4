package manifest

import (
	"fmt"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

// The types of the record*.go files are the on-disk format, which docs/storage.md
// specifies. A JSON key may be added, but never renamed or given another meaning.

type rootRecord struct {
	LastID  uint64 `json:"last_id"`
	Objects int    `json:"objects"`
}

// objectRecord is a schema, a table, a view or a property.
type objectRecord struct {
	Kind     string             `json:"kind"`
	Schema   string             `json:"schema"`
	Name     string             `json:"name,omitempty"`
	Columns  []columnRecord     `json:"columns,omitempty"`
	Keys     []keyRecord        `json:"keys,omitempty"`
	Indexes  []indexRecord      `json:"indexes,omitempty"`
	Checks   []checkRecord      `json:"checks,omitempty"`
	Segments []uint64           `json:"segments,omitempty"`
	Deleted  int64              `json:"deleted,omitempty"`
	Query    string             `json:"query,omitempty"`
	Zone     string             `json:"zone,omitempty"`
	Uses     []uint64           `json:"uses,omitempty"`
	Sources  []viewSourceRecord `json:"sources,omitempty"`
	Owner    uint64             `json:"owner,omitempty"`
	Column   string             `json:"column,omitempty"`
	Value    string             `json:"value,omitempty"`
}

// The kinds of objectRecord.
const (
	schemaRecordKind   = "schema"
	tableRecordKind    = "table"
	viewRecordKind     = "view"
	propertyRecordKind = "property"
)

type columnRecord struct {
	Name      string          `json:"name"`
	OID       uint32          `json:"type"`
	Precision uint8           `json:"precision,omitempty"`
	Scale     uint8           `json:"scale,omitempty"`
	Rounded   bool            `json:"rounded,omitempty"`
	Trimmed   bool            `json:"trimmed,omitempty"`
	Dropped   uint8           `json:"dropped_digits,omitempty"`
	Length    int32           `json:"length,omitempty"`
	NotNull   bool            `json:"not_null,omitempty"`
	Default   string          `json:"default,omitempty"`
	Sequence  *sequenceRecord `json:"counter,omitempty"`
	Zone      string          `json:"zone,omitempty"`
}

type sequenceRecord struct {
	Start          int64  `json:"start"`
	First          int64  `json:"first"`
	Step           int64  `json:"step"`
	AllocatedCount int64  `json:"taken"`
	Identity       bool   `json:"identity,omitempty"`
	Always         bool   `json:"always,omitempty"`
	Name           string `json:"name,omitempty"`
}

// The next three convert to and from the catalog's types of the same names.

type keyRecord struct {
	Name      string `json:"name"`
	Columns   []int  `json:"columns"`
	Primary   bool   `json:"primary,omitempty"`
	IndexOnly bool   `json:"index_only,omitempty"`
}

type indexRecord struct {
	Name    string `json:"name"`
	Columns []int  `json:"columns"`
}

type checkRecord struct {
	Name    string `json:"name"`
	Text    string `json:"text"`
	Zone    string `json:"zone,omitempty"`
	Columns []int  `json:"columns,omitempty"`
}

type viewSourceRecord struct {
	ID            uint64   `json:"id"`
	Schema        string   `json:"schema"`
	Name          string   `json:"name"`
	CurrentName   string   `json:"now"`
	Columns       []string `json:"columns"`
	ColumnIndexes []int    `json:"places"`
}

// encodeObject returns the record of object. A table's segments have records of their own.
func encodeObject(object catalog.Object) objectRecord {
	switch o := object.(type) {
	case *catalog.Schema:
		return objectRecord{Kind: schemaRecordKind, Schema: o.Name}
	case *catalog.Table:
		return objectRecord{
			Kind: tableRecordKind, Schema: o.Schema, Name: o.Name, Deleted: o.Deleted,
			Columns:  sliceutil.Map(o.Columns, encodeColumn),
			Keys:     sliceutil.Map(o.Keys, func(key catalog.Key) keyRecord { return keyRecord(key) }),
			Indexes:  sliceutil.Map(o.Indexes, func(index catalog.Index) indexRecord { return indexRecord(index) }),
			Checks:   sliceutil.Map(o.Checks, func(check catalog.Check) checkRecord { return checkRecord(check) }),
			Segments: sliceutil.Map(o.Segments, func(s *catalog.Segment) uint64 { return s.ID }),
		}
	case *catalog.View:
		return objectRecord{
			Kind: viewRecordKind, Schema: o.Schema, Name: o.Name, Query: o.Query, Zone: o.Zone, Uses: o.Uses,
			Columns: sliceutil.Map(o.Fields, func(field column.Field) columnRecord { return encodeColumn(catalog.Column{Field: field}) }),
			Sources: sliceutil.Map(o.Sources, func(s catalog.ViewSource) viewSourceRecord {
				return viewSourceRecord{s.ID, s.Schema, s.Name, s.CurrentName, s.Columns, s.ColumnIndexes}
			}),
		}
	default:
		return encodeProperty(object)
	}
}

// decodeObject is the inverse of encodeObject. A table has no segments yet.
func decodeObject(id uint64, r objectRecord) (catalog.Object, error) {
	table := catalog.NewTable(id, r.Name, make([]catalog.Column, len(r.Columns)))
	for i, c := range r.Columns {
		kind, ok := column.FindTypeByOID(c.OID)
		if !ok {
			return nil, fmt.Errorf("column %q of %q has the unknown type OID %d", c.Name, r.Name, c.OID)
		}
		t := column.Type{
			ID: kind, Precision: c.Precision, Scale: c.Scale, Rounded: c.Rounded, Trimmed: c.Trimmed,
			DroppedDigits: c.Dropped, Length: c.Length,
		}
		table.Columns[i] = catalog.Column{Field: column.Field{Name: c.Name, Type: t}, NotNull: c.NotNull, Default: c.Default, Zone: c.Zone, Sequence: decodeSequence(c.Sequence)}
	}
	switch r.Kind {
	case schemaRecordKind:
		return &catalog.Schema{ID: id, Name: r.Schema}, nil
	case propertyRecordKind:
		return decodeProperty(id, r)
	case viewRecordKind:
		sources := sliceutil.Map(r.Sources, func(s viewSourceRecord) catalog.ViewSource {
			return catalog.ViewSource{ID: s.ID, Schema: s.Schema, Name: s.Name, CurrentName: s.CurrentName, Columns: s.Columns, ColumnIndexes: s.ColumnIndexes}
		})
		return &catalog.View{ID: id, Schema: r.Schema, Name: r.Name, Query: r.Query, Zone: r.Zone, Fields: table.Fields(), Uses: r.Uses, Sources: sources}, nil
	case tableRecordKind:
		table.Schema = r.Schema
		table.Keys = sliceutil.Map(r.Keys, func(key keyRecord) catalog.Key { return catalog.Key(key) })
		table.Indexes = sliceutil.Map(r.Indexes, func(index indexRecord) catalog.Index { return catalog.Index(index) })
		table.Checks = sliceutil.Map(r.Checks, func(check checkRecord) catalog.Check { return catalog.Check(check) })
		return table, nil
	default:
		return nil, fmt.Errorf("object %d has the unknown kind %q", id, r.Kind)
	}
}

func encodeColumn(c catalog.Column) columnRecord {
	return columnRecord{
		Name: c.Name, OID: c.Type.ID.OID(), Precision: c.Type.Precision, Scale: c.Type.Scale, Dropped: c.Type.DroppedDigits,
		Rounded: c.Type.Rounded, Trimmed: c.Type.Trimmed, Length: c.Type.Length, NotNull: c.NotNull, Default: c.Default, Zone: c.Zone,
		Sequence: encodeSequence(c.Sequence),
	}
}

func encodeSequence(c *catalog.Sequence) *sequenceRecord {
	if c == nil {
		return nil
	}
	return &sequenceRecord{Start: c.Start, First: c.First, Step: c.Step, AllocatedCount: c.AllocatedCount.Load(), Identity: c.Identity, Always: c.Always, Name: c.Name}
}

func decodeSequence(r *sequenceRecord) *catalog.Sequence {
	if r == nil {
		return nil
	}
	c := &catalog.Sequence{Start: r.Start, First: r.First, Step: r.Step, Identity: r.Identity, Always: r.Always, Name: r.Name}
	c.AllocatedCount.Store(r.AllocatedCount)
	return c
}
