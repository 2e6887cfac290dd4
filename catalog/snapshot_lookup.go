package catalog

import (
	"cmp"
	"iter"
	"slices"

	"github.com/gsqld/gsqld/catalog/rbac"
)

// Relation returns the *Table or *View with name, or nil.
func (s *Snapshot) Relation(name Name) Relation {
	relation, _ := s.Get(relationKey(name)).(Relation)
	return relation
}

// Relations returns all tables and views, ordered by schema and name.
func (s *Snapshot) Relations() []Relation { return slices.Collect(scanKind[Relation](s, KindRelation)) }

// Tables yields all tables, ordered by schema and name.
func (s *Snapshot) Tables() iter.Seq[*Table] { return scanKind[*Table](s, KindRelation) }

// Schemas returns the sorted names of all schemas, including PublicSchema.
func (s *Snapshot) Schemas() []string {
	names := []string{PublicSchema}
	for schema := range scanKind[*Schema](s, KindSchema) {
		names = append(names, schema.Name)
	}
	slices.Sort(names)
	return names
}

// SchemaID returns 0 for PublicSchema and for a schema that does not exist.
func (s *Snapshot) SchemaID(name string) uint64 { return IdentityOf(s.Get(schemaKey(name))).ID }

func (s *Snapshot) hasSchema(name string) bool { return name == PublicSchema || s.SchemaID(name) != 0 }

// Sequence returns the standalone sequence with name, or nil.
func (s *Snapshot) Sequence(name Name) *StandaloneSequence {
	sequence, _ := s.Get(ObjectKey{KindSequence, name.Schema, s.SchemaID(name.Schema), name.Name}).(*StandaloneSequence)
	return sequence
}

// Roles returns rbac.InitialRoles until a role is created or altered.
func (s *Snapshot) Roles() *rbac.Roles {
	if set, ok := s.Get(ObjectKey{Kind: KindRoles}).(*RoleSet); ok {
		return set.Roles
	}
	return rbac.InitialRoles
}

// resolve returns a Target that no object has if address names a schema or relation that does not exist.
func (s *Snapshot) resolve(address ObjectAddress) Target {
	target := Target{Schema: address.Schema, Column: address.Column}
	if address.Relation == "" {
		target.ID = s.SchemaID(address.Schema)
	} else {
		const noID = ^uint64(0)
		target.ID = cmp.Or(IdentityOf(s.Get(relationKey(Name{address.Schema, address.Relation}))).ID, noID)
	}
	return target
}

// Comment returns "" if address has no comment or does not exist.
func (s *Snapshot) Comment(address ObjectAddress) string {
	if comment, ok := s.Get(s.resolve(address).key(KindComment)).(*Comment); ok {
		return comment.Text
	}
	return ""
}

// ACL returns the ACL of address, or of its relation if it is a column. Without a Grant, that is the default
// privileges with the bootstrap superuser as owner.
func (s *Snapshot) ACL(address ObjectAddress) rbac.ACL {
	address.Column = ""
	acl := rbac.ACL{Owner: rbac.BootstrapSuperuser}
	if grant, ok := s.Get(s.resolve(address).key(KindGrant)).(*Grant); ok {
		acl = grant.ACL
	}
	switch {
	case address.Relation != "":
		acl.Kind = rbac.Relation
	case address.Schema == PublicSchema:
		acl.Kind = rbac.PublicSchema
	case address.Schema != "":
		acl.Kind = rbac.Schema
	default:
		acl.Kind = rbac.Database
	}
	return acl
}

// ListGrantTargets returns the addresses that have a Grant, ordered by schema and relation.
func (s *Snapshot) ListGrantTargets() (addresses []ObjectAddress) {
	identities := s.indexIdentities()
	for grant := range scanKind[*Grant](s, KindGrant) {
		addresses = append(addresses, ObjectAddress{Schema: grant.Target.Schema, Relation: identities[grant.Target.ID].Name.Name})
	}
	slices.SortFunc(addresses, func(a, b ObjectAddress) int {
		return cmp.Or(cmp.Compare(a.Schema, b.Schema), cmp.Compare(a.Relation, b.Relation))
	})
	return addresses
}
