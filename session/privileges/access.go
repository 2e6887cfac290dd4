package privileges

import (
	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/planner/bind"
)

// ObjectOf returns the auth.Object of a table or a view.
func ObjectOf(relation catalog.Relation) auth.Object {
	if table, isTable := relation.(*catalog.Table); isTable {
		return auth.Object{Schema: table.Schema, Relation: table.Name}
	}
	view := relation.(*catalog.View)
	return auth.Object{Schema: view.Schema, Relation: view.Name}
}

// ListRequirements returns what a query requires. A relation that a view references is checked against the
// view's owner, and any other against the current role.
func ListRequirements(accesses []bind.Access) []auth.Requirement {
	requirements := make([]auth.Requirement, len(accesses))
	for i, access := range accesses {
		object, privilege := ObjectOf(access.Relation), rbac.ParsePrivilege(access.Command)
		if access.Via == nil {
			requirements[i] = auth.RequirePrivilege(object, privilege)
		} else {
			requirements[i] = auth.RequireViewOwnerPrivilege(ObjectOf(access.Via), object, privilege)
		}
	}
	return requirements
}
