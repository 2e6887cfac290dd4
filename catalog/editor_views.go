package catalog

import (
	"cmp"
	"slices"

	"github.com/gsqld/gsqld/column"
)

// CreateView gives view an ID and stores it. With replace, it takes the ID of any view of the same name, whose
// columns must be a prefix of its own.
func (e *Editor) CreateView(view View, replace bool) error {
	if err := cmp.Or(checkFields(view.Name, view.Fields), e.checkSchemaExists(view.Schema)); err != nil {
		return err
	}
	for relation := range scanKind[Object](e.snapshot, KindRelation) {
		if used := relation.identity(); IsTemporarySchema(used.Name.Schema) && !IsTemporarySchema(view.Schema) && slices.Contains(view.Uses, used.ID) {
			return &DefinitionError{Violation: ViewUsesTemporary, Name: view.Name}
		}
	}
	existing := e.snapshot.Get(view.Key())
	old, isView := existing.(*View)
	switch {
	case existing == nil || !replace:
		if err := e.snapshot.checkNameUnused(view.QualifiedName()); err != nil {
			return err
		}
		view.ID = e.nextID()
	case !isView:
		return &WrongKindError{Name: view.Name, Expected: KindView, Actual: KindTable}
	default:
		if err := checkReplacement(old, view.Fields); err != nil {
			return err
		}
		view.ID = old.ID
	}
	next := e.snapshot.With(&view)
	if next.findInvalidView() != nil {
		return &DefinitionError{Violation: ViewCycle, Name: view.Name}
	}
	if e.snapshot = next; isView && len(old.Fields) < len(view.Fields) {
		e.updateViewSources(old, nil)
	}
	return nil
}

// updateViewSources gives each view that uses relation a ViewSource with the name and columns that relation has
// before an alteration, unless the view has one. It then calls update, if that is not nil, on the ViewSource.
func (e *Editor) updateViewSources(relation Object, update func(*ViewSource)) {
	altered := relation.identity()
	var updated []Object
	for view := range scanKind[*View](e.snapshot, KindRelation) {
		if !slices.Contains(view.Uses, altered.ID) {
			continue
		}
		view = new(*view)
		view.Sources = slices.Clone(view.Sources)
		index := slices.IndexFunc(view.Sources, func(source ViewSource) bool { return source.ID == altered.ID })
		if index < 0 {
			source := ViewSource{ID: altered.ID, Schema: altered.Name.Schema, Name: altered.Name.Name, CurrentName: altered.Name.Name}
			for i, field := range getFields(relation) {
				source.Columns, source.ColumnIndexes = append(source.Columns, field.Name), append(source.ColumnIndexes, i)
			}
			index, view.Sources = len(view.Sources), append(view.Sources, source)
		}
		if updated = append(updated, view); update != nil {
			update(&view.Sources[index])
		}
	}
	e.snapshot = e.snapshot.With(updated...)
}

// checkReplacement requires fields to start with the columns of old, which other views may read.
func checkReplacement(old *View, fields []column.Field) error {
	if len(fields) < len(old.Fields) {
		return &DefinitionError{Violation: ViewDropsColumns, Name: old.Name}
	}
	for i, before := range old.Fields {
		switch after := fields[i]; {
		case after.Name != before.Name:
			return &DefinitionError{ViewRenamesColumn, old.Name, before, after}
		case after.Type.ID != before.Type.ID || after.Type.Modifier() != before.Type.Modifier():
			return &DefinitionError{ViewChangesColumnType, old.Name, before, after}
		}
	}
	return nil
}
