package ddl

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session/namespace"
	"github.com/gsqld/gsqld/session/query"
	"github.com/gsqld/gsqld/sql"
)

// plan collects a statement's requirements and steps. It cannot modify the catalog.
type plan struct {
	notifier
	names            *namespace.Resolver
	planner          *query.Planner
	access           auth.Catalog
	identity         auth.Identity
	isSystemRelation func(name string) bool

	requirements []auth.Requirement
	steps        []step
}

// step is a part of a statement's effect. It runs only if all of the statement's requirements are met.
type step func(ctx context.Context, e *executor) error

// addStep appends a step and the requirement that authorizes it.
func (p *plan) addStep(requirement auth.Requirement, run step) {
	p.require(requirement)
	p.steps = append(p.steps, run)
}

// require adds a further requirement. Requirements are checked in order.
func (p *plan) require(requirement auth.Requirement) {
	p.requirements = append(p.requirements, requirement)
}

// resolveNew returns the qualified name for a new relation.
func (p *plan) resolveNew(name sql.Name) (catalog.Name, error) {
	qualified, err := p.names.ResolveNew(name)
	return qualified, cmp.Or(err, p.checkNotSystem(name.Name))
}

// checkNotSystem rejects a name that a system relation would shadow.
func (p *plan) checkNotSystem(name string) error {
	if p.isSystemRelation(name) {
		return newDuplicateRelationError(name)
	}
	return nil
}

// notifier sends the client a "NOTICE" or a "WARNING".
type notifier func(severity string, notice *sqlerr.Error)

func (n notifier) notify(code sqlerr.Code, format string, args ...any) {
	n("NOTICE", sqlerr.New(code, format, args...))
}

func (n notifier) warn(code sqlerr.Code, format string, args ...any) {
	n("WARNING", sqlerr.New(code, format, args...))
}

// notifyExists reports that IF NOT EXISTS skips the creation of a relation.
func (n notifier) notifyExists(name string) {
	n.notify(sqlerr.DuplicateTable, `relation "%s" already exists, skipping`, name)
}

// notifyMissing reports that IF EXISTS skips an object of the given type.
func (n notifier) notifyMissing(objectType string, name any) {
	n.notify(sqlerr.Success, `%s "%s" does not exist, skipping`, objectType, name)
}

// notifyDroppedViews reports the views that CASCADE has dropped, if any.
func (n notifier) notifyDroppedViews(names []string) {
	if len(names) > 0 {
		n.notify(sqlerr.Success, "drop cascades to view %s", strings.Join(names, ", view "))
	}
}

func toObject(name catalog.Name) auth.Object {
	return auth.Object{Schema: name.Schema, Relation: name.Name}
}

func findField(fields []column.Field, name string) int {
	return slices.IndexFunc(fields, func(field column.Field) bool { return field.Name == name })
}
