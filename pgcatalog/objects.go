package pgcatalog

import (
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/catalog/rbac"
)

// DatabaseOID is that of the only database.
const DatabaseOID = 5

// PostgreSQL's OIDs, where it fixes them.
const (
	systemSchemaOID      = 11
	publicSchemaOID      = 2200
	informationSchemaOID = 13000
	firstViewOID         = 12000
)

// objectIndex has the objects of a snapshot with their OIDs, except other sessions' temporary ones.
// It is immutable once buildObjectIndex has returned it.
type objectIndex struct {
	schemas   []*schema
	relations []*relation
	sequences []*sequence
	// routines builds the list on first use.
	routines func() []*routine

	relationByOID   map[uint32]*relation
	constraintByOID map[uint32]*constraint
}

type schema struct {
	oid       uint32
	name      string
	acl       rbac.ACL
	relations map[string]*relation
	// sequenceNames are those that were given to sequences, and that no other is named by default.
	sequenceNames map[string]bool
}

func (s *schema) isTemporary() bool { return catalog.IsTemporarySchema(s.name) }

// isSystem reports whether s is a system schema. Every role may use those, and the snapshot has no ACL for them.
func (s *schema) isSystem() bool { return s.name == SystemSchema || s.name == InformationSchema }

// The kinds of relation, as pg_class has them.
const (
	tableKind    = "r"
	viewKind     = "v"
	indexKind    = "i"
	sequenceKind = "S"
)

type relation struct {
	oid        uint32
	schema     *schema
	name, kind string
	// columns is nil for one of the session's ServerRelations: see getColumns.
	columns []catalog.Column
	acl     rbac.ACL
	// table and view are set only for a stored table or view, and index only for an index.
	table *catalog.Table
	view  *catalog.View
	index *index

	indexes     []*index
	constraints []*constraint
	// sequences and defaultOIDs have an entry for each column of a stored table.
	sequences   []*sequence
	defaultOIDs []uint32
	// ruleOID is that of a stored view's row in pg_rewrite.
	ruleOID uint32
}

func (r *relation) address() catalog.ObjectAddress {
	return catalog.ObjectAddress{Schema: r.schema.name, Relation: r.name}
}

func (o *objectIndex) findSchema(name string) *schema {
	return findFirst(o.schemas, func(s *schema) bool { return s.name == name })
}

func (o *objectIndex) findSchemaByOID(oid uint32) *schema {
	return findFirst(o.schemas, func(s *schema) bool { return s.oid == oid })
}

func (o *objectIndex) findRoutineByOID(oid uint32) *routine {
	if i := int(oid) - firstRoutineOID; i >= 0 && i < len(o.routines()) {
		return o.routines()[i]
	}
	return nil
}

func (o *objectIndex) listIndexes() (all []*index) {
	for _, r := range o.relations {
		all = append(all, r.indexes...)
	}
	return all
}

// findFirst returns the first item that satisfies predicate, or nil.
func findFirst[T any](items []*T, predicate func(*T) bool) *T {
	if i := slices.IndexFunc(items, predicate); i >= 0 {
		return items[i]
	}
	return nil
}
