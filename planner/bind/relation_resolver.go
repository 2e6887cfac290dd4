package bind

import (
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

// maxViewDepth limits the nesting of views, each of which may be as deep as a statement.
const maxViewDepth = 100

// relationResolver looks up relations in the catalog, and records what the statement depends on and accesses.
type relationResolver struct {
	catalog catalog.Resolver
	// viewStack has the views being expanded, outermost first.
	viewStack []*catalog.View
	// onScan, if set, observes each scan of a table.
	onScan func(*catalog.Table, []*expr.Column)

	// These become the fields of Result that have the same names.
	uses        []uint64
	unqualified []sql.Name
	accesses    []Access
}

// resolve returns the relation with the given name, or raises an error.
func (r *relationResolver) resolve(name sql.Name) catalog.Relation {
	found := r.catalog.Relation(name.Schema, name.Name)
	if found == nil {
		panic(binderr.At(name.Pos, sqlerr.UndefinedTable, "relation %q does not exist", name))
	}
	if name.Schema == "" && len(r.viewStack) == 0 && !slices.Contains(r.unqualified, name) {
		r.unqualified = append(r.unqualified, name)
	}
	return found
}

// recordDependency adds the relation id to Result.Uses, unless a view names it.
func (r *relationResolver) recordDependency(id uint64) {
	if len(r.viewStack) == 0 && !slices.Contains(r.uses, id) {
		r.uses = append(r.uses, id)
	}
}

// recordAccess adds an entry to Result.Accesses. Privileges are checked from that list alone, so every read
// or write of a table or view that the statement's text causes must be recorded.
func (r *relationResolver) recordAccess(relation catalog.Relation, command string) {
	access := Access{Relation: relation, Command: command}
	if len(r.viewStack) > 0 {
		access.Via = r.viewStack[len(r.viewStack)-1]
	}
	r.accesses = append(r.accesses, access)
}

func (r *relationResolver) notifyScan(t *catalog.Table, columns []*expr.Column) {
	if r.onScan != nil {
		r.onScan(t, columns)
	}
}

// pushView records that view, whose name is at pos, is being expanded, until popView is called.
func (r *relationResolver) pushView(view *catalog.View, pos int) {
	if slices.ContainsFunc(r.viewStack, func(v *catalog.View) bool { return v.ID == view.ID }) {
		panic(binderr.At(pos, sqlerr.InvalidObjectDefinition, "infinite recursion detected in rules for relation %q", view.Name))
	}
	if len(r.viewStack) == maxViewDepth {
		panic(binderr.At(pos, sqlerr.StatementTooComplex, "views are nested more than %d deep", maxViewDepth))
	}
	r.viewStack = append(r.viewStack, view)
}

func (r *relationResolver) popView() { r.viewStack = r.viewStack[:len(r.viewStack)-1] }

// findViewSource returns what the view being expanded has stored about the relation name, or nil.
func (r *relationResolver) findViewSource(name sql.Name) *catalog.ViewSource {
	if len(r.viewStack) == 0 {
		return nil
	}
	return r.viewStack[len(r.viewStack)-1].Source(name.Schema, name.Name)
}

// getCurrentName returns the current name of a relation, which may have been renamed since the view being
// expanded was created.
func (r *relationResolver) getCurrentName(name sql.Name) sql.Name {
	if source := r.findViewSource(name); source != nil {
		name.Name = source.CurrentName
	}
	return name
}

// restoreViewColumns returns current with the columns that it had when the view being expanded was created.
// The view reads no dropped column, but a list of column aliases still counts them.
func (r *relationResolver) restoreViewColumns(current build.Relation, name sql.Name) build.Relation {
	source := r.findViewSource(name)
	if source == nil {
		return current
	}
	outputs := make([]build.Output, len(source.Columns))
	for i, index := range source.ColumnIndexes {
		if outputs[i] = (build.Output{Name: source.Columns[i], Value: fold.NullOf(column.Text)}); index >= 0 {
			outputs[i].Value = current.Outputs[index].Value
		}
	}
	return build.Relation{Root: current.Root, Outputs: outputs}
}
