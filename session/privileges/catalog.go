// Package privileges connects package auth to a transaction's snapshot: it provides the snapshot's roles and ACLs
// as an auth.Catalog, and translates the relations that a bound query accesses into auth.Requirements.
package privileges

import (
	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/pgcatalog"
)

type snapshotCatalog struct{ snapshot *catalog.Snapshot }

// NewCatalog returns the roles and ACLs of snapshot.
func NewCatalog(snapshot *catalog.Snapshot) auth.Catalog { return snapshotCatalog{snapshot} }

func (c snapshotCatalog) Roles() *rbac.Roles { return c.snapshot.Roles() }

func (c snapshotCatalog) ACL(object auth.Object) rbac.ACL {
	return c.snapshot.ACL(catalog.ObjectAddress{Schema: object.Schema, Relation: object.Relation})
}

func (c snapshotCatalog) Describe(object auth.Object) string {
	switch {
	case object.Schema == "":
		return "database " + pgcatalog.DatabaseName
	case object.Relation == "":
		return "schema " + object.Schema
	}
	if _, isView := c.snapshot.Relation(catalog.Name{Schema: object.Schema, Name: object.Relation}).(*catalog.View); isView {
		return "view " + object.Relation
	}
	return "table " + object.Relation
}
