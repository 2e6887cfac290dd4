// Package pgcatalog shows a snapshot as PostgreSQL's system catalogs would: the relations of pg_catalog
// and information_schema, the functions that describe objects, and the names of regclass and the other OID alias types.
//
// Nothing is stored. Each statement that needs them derives the objects from its own snapshot.
// An indexBuilder assigns their OIDs and fills an objectIndex. A nameResolver converts between names and OIDs
// with the statement's search path. Each system relation has a rowProducer, which reads those two.
package pgcatalog

import (
	"slices"
	"sync"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/function"
)

// The schemas that every database has.
const (
	SystemSchema      = "pg_catalog"
	InformationSchema = "information_schema"
)

// Session is the state of a statement other than its snapshot. A running plan may call its methods, except
// where they say otherwise.
type Session interface {
	DatabaseName() string
	// Checker evaluates the privileges of the statement's role in the Catalog's snapshot.
	Checker() *auth.Checker
	// Path returns the stored names of the schemas in search_path, which need not exist.
	Path() []string
	TemporarySchema() string
	// ServerRelations names the relations in SystemSchema that are not this package's.
	ServerRelations() []string
	// Relation is called only while the statement is planned.
	Relation(schema, name string) catalog.Relation
	Functions() *function.Env
	Routines() []Routine
}

// Catalog describes one snapshot to one statement. It is safe for concurrent use once that is planned.
type Catalog struct {
	// getState builds the object index on first use, because most statements never need it.
	getState func() *catalogState
	// rows has the relations that the statement has named so far.
	rows map[*systemRelation][]Row
}

// catalogState is the read-only input of a rowProducer or a functionBody.
type catalogState struct {
	session  Session
	snapshot *catalog.Snapshot
	roles    *rbac.Roles
	// role is the one that the statement acts as.
	role     uint32
	database rbac.ACL
	objects  *objectIndex
	names    *nameResolver
}

// New returns the catalog of snapshot. It is cheap.
func New(session Session, snapshot *catalog.Snapshot) *Catalog {
	return &Catalog{getState: sync.OnceValue(func() *catalogState {
		objects, roles := buildObjectIndex(session, snapshot), snapshot.Roles()
		return &catalogState{
			session: session, snapshot: snapshot, roles: roles, role: session.Checker().RoleID, database: snapshot.ACL(catalog.ObjectAddress{}),
			objects: objects, names: newNameResolver(session, objects, roles),
		}
	})}
}

// Has reports whether this package has a relation of that name.
func Has(schema, name string) bool { return findSystemRelation(schema, name) != nil }

// Relation returns a relation for which Has is true.
func (c *Catalog) Relation(schema, name string) *catalog.VirtualTable {
	d := findSystemRelation(schema, name)
	rows, known := c.rows[d]
	if !known && d.rows != nil {
		if c.rows == nil {
			c.rows = map[*systemRelation][]Row{}
		}
		rows = d.rows(c.getState())
		c.rows[d] = rows
	}
	relation := d.columns.Relation(name, rows)
	if relation.OID = d.oid; d.oid == typeOID {
		// Some drivers join pg_attribute to pg_type without ORDER BY, and expect the order of pg_attribute.
		// A join keeps the order of the side that it estimates to be larger.
		relation.EstimatedRows = 1
	}
	return relation
}

// systemRelation declares a relation. If rows is nil, it is empty.
type systemRelation struct {
	name string
	// oid is PostgreSQL's for a table. It is 0 for a view, whose OIDs PostgreSQL does not fix.
	oid     uint32
	columns Columns
	rows    rowProducer
}

// rowProducer returns all rows of one system relation.
type rowProducer func(*catalogState) []Row

// systemRelations has each system schema's relations. It never changes, and is filled by init because
// pg_class lists them all.
var systemRelations map[string][]*systemRelation

func init() {
	systemRelations = map[string][]*systemRelation{
		SystemSchema: slices.Concat(classRelations, constraintRelations, sequenceRelations, typeRelations, routineRelations,
			operatorRelations, dependencyRelations, databaseRelations, viewRelations, statisticRelations, timeZoneRelations, emptyRelations),
		InformationSchema: slices.Concat(informationRelations, informationRoutineRelations),
	}
}

func findSystemRelation(schema, name string) *systemRelation {
	all := systemRelations[schema]
	if i := slices.IndexFunc(all, func(d *systemRelation) bool { return d.name == name }); i >= 0 {
		return all[i]
	}
	return nil
}
