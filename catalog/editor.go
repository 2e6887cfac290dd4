package catalog

import (
	"cmp"
	"slices"

	"github.com/gsqld/gsqld/column"
)

// MaxColumns is the maximum number of columns of a table or view.
const MaxColumns = 1600

// Editor applies DDL to a snapshot, keeping names unique and dependencies valid. It checks no privileges and
// reads no rows. A method that returns an error changes nothing. It is not safe for concurrent use.
type Editor struct {
	snapshot *Snapshot
	nextID   func() uint64
}

// NewEditor returns an editor that starts at snapshot. nextID must return a new nonzero ID on each call.
func NewEditor(snapshot *Snapshot, nextID func() uint64) Editor { return Editor{snapshot, nextID} }

// Snapshot returns the current state, which later edits do not change.
func (e *Editor) Snapshot() *Snapshot { return e.snapshot }

// Reset makes snapshot the current state.
func (e *Editor) Reset(snapshot *Snapshot) { e.snapshot = snapshot }

// CreateSchema creates an empty schema.
func (e *Editor) CreateSchema(name string) error {
	if e.snapshot.hasSchema(name) {
		return &DuplicateError{Kind: KindSchema, Name: name}
	}
	e.snapshot = e.snapshot.With(&Schema{e.nextID(), name})
	return nil
}

// DropSchema drops a schema. If it contains relations, cascade is required: they are dropped with their dependent
// views, and the names of all those are returned.
func (e *Editor) DropSchema(name string, cascade bool) (cascaded []string, _ error) {
	if name == PublicSchema {
		return nil, &DefinitionError{Violation: DropsPublicSchema, Name: name}
	}
	if err := e.checkSchemaExists(name); err != nil {
		return nil, err
	}
	var dropped []Identity
	for relation := range e.snapshot.scanSchema(KindRelation, name) {
		dropped = append(dropped, relation.identity())
	}
	if len(dropped) > 0 && !cascade {
		return nil, &SchemaNotEmptyError{name, dropped[0]}
	}
	for _, dependency := range e.snapshot.findDependents(dropped) {
		dropped = append(dropped, dependency.View)
	}
	for _, relation := range dropped {
		cascaded = append(cascaded, relation.Name.Name)
	}
	keys := []ObjectKey{schemaKey(name)}
	for _, kind := range []ObjectKind{KindSequence, KindGrant, KindComment} {
		for object := range e.snapshot.scanSchema(kind, name) {
			keys = append(keys, object.Key())
		}
	}
	e.snapshot = e.snapshot.withoutRelations(dropped).Without(keys...)
	return cascaded, nil
}

func (e *Editor) checkSchemaExists(name string) error {
	if !e.snapshot.hasSchema(name) {
		return &NotFoundError{Kind: KindSchema, Name: name}
	}
	return nil
}

// CreateTable creates an empty table. The columns of a primary key become NOT NULL.
func (e *Editor) CreateTable(name Name, columns []Column, keys ...Key) (*Table, error) {
	if err := e.checkSchemaExists(name.Schema); err != nil {
		return nil, err
	}
	table := NewTable(e.nextID(), name.Name, slices.Clone(columns))
	table.Schema, table.Keys = name.Schema, slices.Clone(keys)
	if err := checkFields(name.Name, table.Fields()); err != nil {
		return nil, err
	}
	if err := cmp.Or(e.snapshot.checkNameUnused(name), checkStorable(table), e.resolveConstraints(table)); err != nil {
		return nil, err
	}
	e.PutTable(table)
	return table, nil
}

// Drop drops relations of one kind. If other views depend on them, cascade is required: those are dropped too, and
// their names are returned.
func (e *Editor) Drop(kind ObjectKind, names []Name, cascade bool) (cascaded []string, _ error) {
	dropped := make([]Identity, len(names))
	for i, name := range names {
		switch dropped[i] = IdentityOf(e.snapshot.Get(relationKey(name))); dropped[i].Kind {
		case kind:
		case "":
			return nil, &NotFoundError{Kind: kind, Name: name.Name}
		default:
			return nil, &WrongKindError{Name: name.Name, Expected: kind, Actual: dropped[i].Kind, IsDrop: true}
		}
	}
	dependencies := e.snapshot.findDependents(dropped)
	if len(dependencies) > 0 && !cascade {
		return nil, &DependencyError{dropped, dependencies}
	}
	for _, dependency := range dependencies {
		dropped, cascaded = append(dropped, dependency.View), append(cascaded, dependency.View.Name.Name)
	}
	e.snapshot = e.snapshot.withoutRelations(dropped)
	return cascaded, nil
}

// Rename renames a table or view within its schema. Dependent views keep their meaning.
func (e *Editor) Rename(name Name, newName string) error {
	relation := e.snapshot.Get(relationKey(name))
	if relation == nil {
		return &NotFoundError{Kind: KindRelation, Name: name.Name}
	}
	if err := e.snapshot.checkNameUnused(Name{name.Schema, newName}); err != nil {
		return err
	}
	e.updateViewSources(relation, func(source *ViewSource) { source.CurrentName = newName })
	e.snapshot = e.snapshot.Without(relation.Key())
	switch relation := relation.(type) {
	case *Table:
		renamed := *relation
		renamed.Name = newName
		e.putDefinition(&renamed)
	case *View:
		renamed := *relation
		renamed.Name = newName
		e.snapshot = e.snapshot.With(&renamed)
	}
	return nil
}

func checkFields(relation string, fields []column.Field) error {
	if len(fields) > MaxColumns {
		return &DefinitionError{Violation: TooManyColumns, Name: relation}
	}
	seen := map[string]bool{}
	for _, field := range fields {
		if seen[field.Name] {
			return &DuplicateError{Kind: KindColumn, Name: field.Name}
		}
		seen[field.Name] = true
	}
	return nil
}

func checkStorable(table *Table) error {
	for _, c := range table.Columns {
		if err := c.Type.ID.CheckStorable(); err != nil {
			return err
		}
	}
	return nil
}
