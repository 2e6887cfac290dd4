package catalog

import (
	"strings"

	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/column"
)

const (
	// PublicSchema is the schema that every database has. It has no Schema object, and its ID is 0.
	PublicSchema = "public"
	// TemporaryPrefix starts the name of a schema that is never written to disk, nor is any object in it.
	TemporaryPrefix = "pg_temp"
)

// IsTemporarySchema reports whether name has TemporaryPrefix.
func IsTemporarySchema(name string) bool { return strings.HasPrefix(name, TemporaryPrefix) }

// Name is the schema-qualified name of a relation or sequence.
type Name struct{ Schema, Name string }

// PublicName returns name qualified with PublicSchema.
func PublicName(name string) Name { return Name{PublicSchema, name} }

// Address returns the address of the relation named n.
func (n Name) Address() ObjectAddress { return ObjectAddress{Schema: n.Schema, Relation: n.Name} }

// ObjectAddress identifies by name what a grant or comment applies to: the database if it is zero, otherwise a
// schema, a relation in that schema, or a column of that relation.
type ObjectAddress struct{ Schema, Relation, Column string }

// ObjectKind is a kind of object, spelled as in error messages.
type ObjectKind string

// The kinds of object. KindRelation covers the namespace that tables, views and indexes share.
const (
	KindSchema     ObjectKind = "schema"
	KindRelation   ObjectKind = "relation"
	KindTable      ObjectKind = "table"
	KindView       ObjectKind = "view"
	KindColumn     ObjectKind = "column"
	KindConstraint ObjectKind = "constraint"
	KindSequence   ObjectKind = "sequence"
	KindRoles      ObjectKind = "roles"
	KindGrant      ObjectKind = "grant"
	KindComment    ObjectKind = "comment"
)

// Object is an immutable element of a Snapshot: a *Schema, *Table, *View, *StandaloneSequence, *RoleSet, *Grant or
// *Comment. It is the unit of write conflicts, and of records in the manifest.
type Object interface {
	Key() ObjectKey
	identity() Identity
}

// ObjectKey is an Object's key in a Snapshot. Keys are ordered by their fields, in order.
type ObjectKey struct {
	// Kind is KindRelation for tables and views.
	Kind   ObjectKind
	Schema string
	// ParentID is the Target.ID of a grant or comment, or the ID of a sequence's schema.
	ParentID uint64
	// Name is that of a relation, of a sequence, or of the column that a comment applies to.
	Name string
}

// Identity is equal for two versions of an object if a dependent of one is valid for the other.
type Identity struct {
	Kind ObjectKind
	// ID is unique among all objects, and is never reused.
	ID uint64
	// Name is set for tables and views.
	Name Name
	// Definition changes when a table is altered or a view gains columns.
	Definition uint64
}

// IdentityOf returns the zero Identity if object is nil.
func IdentityOf(object Object) Identity {
	if object == nil {
		return Identity{}
	}
	return object.identity()
}

// Schema is a schema other than PublicSchema.
type Schema struct {
	ID   uint64
	Name string
}

// StandaloneSequence is a sequence that CREATE SEQUENCE has declared and that no column uses as its default yet.
// It generates no values. pg_dump writes a serial column as CREATE SEQUENCE, OWNED BY and SET DEFAULT nextval.
type StandaloneSequence struct {
	ID, SchemaID uint64
	Name         Name
	Start, Step  int64
	// Owner is a role's ID.
	Owner uint32
	// TableID and Column are those of OWNED BY, or zero.
	TableID uint64
	Column  string
}

// RoleSet holds all roles. They are one object, so that concurrent changes to roles conflict.
type RoleSet struct {
	ID    uint64
	Roles *rbac.Roles
}

// Target is an ObjectAddress resolved to an ID, so that it follows a rename and never matches a later object of
// the same name.
type Target struct {
	Schema string
	// ID is that of a schema or relation. It is 0 for the database and for PublicSchema.
	ID     uint64
	Column string
}

// Grant holds the owner and privileges of the database, a schema or a relation.
type Grant struct {
	ID     uint64
	Target Target
	ACL    rbac.ACL
}

// Comment is the text of COMMENT ON.
type Comment struct {
	ID     uint64
	Target Target
	Text   string
}

func schemaKey(name string) ObjectKey { return ObjectKey{Kind: KindSchema, Schema: name} }

func relationKey(name Name) ObjectKey {
	return ObjectKey{Kind: KindRelation, Schema: name.Schema, Name: name.Name}
}

func (t Target) key(kind ObjectKind) ObjectKey { return ObjectKey{kind, t.Schema, t.ID, t.Column} }

// QualifiedName returns the table's schema and name.
func (t *Table) QualifiedName() Name { return Name{t.Schema, t.Name} }

// QualifiedName returns the view's schema and name.
func (v *View) QualifiedName() Name { return Name{v.Schema, v.Name} }

func (s *Schema) Key() ObjectKey  { return schemaKey(s.Name) }
func (t *Table) Key() ObjectKey   { return relationKey(t.QualifiedName()) }
func (v *View) Key() ObjectKey    { return relationKey(v.QualifiedName()) }
func (*RoleSet) Key() ObjectKey   { return ObjectKey{Kind: KindRoles} }
func (g *Grant) Key() ObjectKey   { return g.Target.key(KindGrant) }
func (c *Comment) Key() ObjectKey { return c.Target.key(KindComment) }

func (s *StandaloneSequence) Key() ObjectKey {
	return ObjectKey{KindSequence, s.Name.Schema, s.SchemaID, s.Name.Name}
}

func (s *Schema) identity() Identity             { return Identity{Kind: KindSchema, ID: s.ID} }
func (s *StandaloneSequence) identity() Identity { return Identity{Kind: KindSequence, ID: s.ID} }
func (r *RoleSet) identity() Identity            { return Identity{Kind: KindRoles, ID: r.ID} }
func (g *Grant) identity() Identity              { return Identity{Kind: KindGrant, ID: g.ID} }
func (c *Comment) identity() Identity            { return Identity{Kind: KindComment, ID: c.ID} }

func (t *Table) identity() Identity {
	return Identity{KindTable, t.ID, t.QualifiedName(), t.Definition}
}

func (v *View) identity() Identity {
	return Identity{KindView, v.ID, v.QualifiedName(), uint64(len(v.Fields))}
}

// getFields returns the columns of a table or view, and nil for any other object.
func getFields(object Object) []column.Field {
	switch relation := object.(type) {
	case *Table:
		return relation.Fields()
	case *View:
		return relation.Fields
	default:
		return nil
	}
}
