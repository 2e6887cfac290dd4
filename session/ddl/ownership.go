package ddl

import (
	"cmp"
	"context"
	"slices"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/sql"
)

func planChangeOwner(p *plan, tree *sql.ChangeOwner) error {
	if names := tree.Of.Relations; len(names) == 1 && (tree.Command() == "ALTER SEQUENCE" || isStandaloneSequence(p.names, names[0])) {
		return planChangeSequenceOwner(p, names[0], tree)
	}
	objects, err := resolveObjects(p, tree.Of)
	if err != nil && tree.IfExists {
		p.notify(sqlerr.Success, "%v, skipping", err)
		return nil
	}
	owner, ownerErr := resolveRole(p.access.Roles(), p.identity, tree.Owner)
	if err = cmp.Or(err, ownerErr); err != nil {
		return err
	}
	changeOwner(p, objects, owner.ID)
	return nil
}

// changeOwner adds the steps that give objects to ownerID.
func changeOwner(p *plan, objects []auth.Object, ownerID uint32) {
	// gainsCreate has the schemas on which this statement gives the new owner CREATE.
	gainsCreate := map[auth.Object]bool{}
	for _, object := range objects {
		p.require(auth.RequireOwner(object))
		acl := p.access.ACL(object)
		if acl.Owner == ownerID {
			continue
		}
		acl = acl.WithOwner(ownerID)
		p.addStep(auth.RequireMembership(ownerID), newSetACLStep(object, acl))
		if !gainsCreate[object.Container()] {
			p.require(auth.RequireCreateForNewOwner(object, ownerID))
		}
		if object.Schema != "" && object.Relation == "" {
			gainsCreate[object] = acl.EffectivePrivileges(p.access.Roles(), ownerID)&rbac.Create != 0
		}
	}
}

// listRoleDependencies returns the objects that any of roleIDs owns, and the others on which any has a grant.
// Objects with the default ACL, which BootstrapSuperuser owns, are not listed.
func listRoleDependencies(p *plan, roleIDs ...uint32) (owned, granted []auth.Object) {
	for _, address := range p.names.Snapshot().ListGrantTargets() {
		object := auth.Object{Schema: address.Schema, Relation: address.Relation}
		switch acl := p.access.ACL(object); {
		case slices.Contains(roleIDs, acl.Owner):
			owned = append(owned, object)
		case slices.ContainsFunc(roleIDs, func(id uint32) bool { return acl.Grants[id] != 0 }):
			granted = append(granted, object)
		}
	}
	return owned, granted
}

// resolveOwners returns the roles of REASSIGN OWNED or DROP OWNED, and requires the privileges of each.
func resolveOwners(p *plan, names []sql.RoleName) ([]uint32, error) {
	ids, err := resolveRoleIDs(p, names, false)
	for _, id := range ids {
		if p.require(auth.RequirePrivilegesOf(id)); id == rbac.BootstrapSuperuser {
			return nil, sqlerr.New(sqlerr.DependentObjectsStillExist, "the objects of role %s are required by the database system", rbac.BootstrapSuperuserName)
		}
	}
	return ids, err
}

func planReassignOwned(p *plan, tree *sql.ReassignOwned) error {
	oldOwnerIDs, err := resolveOwners(p, tree.From)
	newOwner, newOwnerErr := resolveRole(p.access.Roles(), p.identity, tree.To)
	if err = cmp.Or(err, newOwnerErr); err != nil {
		return err
	}
	owned, _ := listRoleDependencies(p, oldOwnerIDs...)
	changeOwner(p, owned, newOwner.ID)
	return nil
}

func planDropOwned(p *plan, tree *sql.DropOwned) error {
	ownerIDs, err := resolveOwners(p, tree.Roles)
	if err != nil {
		return err
	}
	requirement := auth.RequirePrivilegesOf(ownerIDs[0]) // resolveOwners has also required the others.
	owned, granted := listRoleDependencies(p, ownerIDs...)
	for _, object := range granted {
		p.addStep(requirement, planACLChange(p, object, ownerIDs, p.access.ACL(object).Kind.All, true))
	}
	p.addStep(requirement, func(_ context.Context, e *executor) error { return dropObjects(e, owned, tree.Cascade) })
	return nil
}

// dropObjects drops in dependency order: views, tables, then schemas.
func dropObjects(e *executor, objects []auth.Object, cascade bool) error {
	var schemas []string
	relations := map[catalog.ObjectKind][]catalog.Name{}
	for _, object := range objects {
		name := catalog.Name{Schema: object.Schema, Name: object.Relation}
		switch e.store.Snapshot().Relation(name).(type) {
		case *catalog.View:
			relations[catalog.KindView] = append(relations[catalog.KindView], name)
		case *catalog.Table:
			relations[catalog.KindTable] = append(relations[catalog.KindTable], name)
		default:
			schemas = append(schemas, name.Schema)
		}
	}
	for _, kind := range []catalog.ObjectKind{catalog.KindView, catalog.KindTable} {
		if _, err := e.store.Drop(kind, relations[kind], cascade); err != nil {
			return err
		}
	}
	for _, schema := range schemas {
		if _, err := e.store.DropSchema(schema, cascade); err != nil {
			return err
		}
	}
	return nil
}
