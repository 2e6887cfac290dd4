package catalog

import (
	"cmp"
	"slices"

	"github.com/gsqld/gsqld/column"
)

// Table returns the table with name, or a *NotFoundError or *WrongKindError.
func (s *Snapshot) Table(name Name) (*Table, error) {
	switch relation := s.Relation(name).(type) {
	case *Table:
		return relation, nil
	case nil:
		return nil, &NotFoundError{Kind: KindRelation, Name: name.Name}
	default:
		return nil, &WrongKindError{Name: name.Name, Expected: KindTable, Actual: KindView}
	}
}

// CloneDefinition returns a copy of t whose slices of columns and constraints may be modified.
func (t *Table) CloneDefinition() *Table {
	next := *t
	next.Columns, next.Keys = slices.Clone(t.Columns), slices.Clone(t.Keys)
	next.Indexes, next.Checks = slices.Clone(t.Indexes), slices.Clone(t.Checks)
	return &next
}

// PutTable gives table, which must not be shared yet, a new Version and stores it.
func (e *Editor) PutTable(table *Table) {
	table.Version = e.nextID()
	e.snapshot = e.snapshot.With(table)
}

// putDefinition is PutTable with a new Definition too.
func (e *Editor) putDefinition(table *Table) {
	table.Definition = e.nextID()
	e.PutTable(table)
}

// SegmentBuilder returns the segments that replace those of old once a column has been added or dropped at columnIndex.
type SegmentBuilder func(old *Table, columnIndex int) ([]*Segment, error)

// AddColumn appends a column. Dependent views keep their meaning.
func (e *Editor) AddColumn(name Name, added Column, buildSegments SegmentBuilder) error {
	old, err := e.snapshot.Table(name)
	if err != nil {
		return err
	}
	if err := cmp.Or(checkColumnUnused(old, added.Name), checkFields(name.Name, append(old.Fields(), added.Field)), added.Type.ID.CheckStorable()); err != nil {
		return err
	}
	segments, err := buildSegments(old, len(old.Columns))
	if err != nil {
		return err
	}
	e.updateViewSources(old, nil)
	table := old.CloneDefinition()
	table.Columns = append(table.Columns, added)
	e.putDefinition(table.WithoutRows().Append(segments...))
	return nil
}

// DropColumn drops a column with its comment and the constraints and indexes that include it. The caller must
// ensure that no view reads it.
func (e *Editor) DropColumn(name Name, columnName string, buildSegments SegmentBuilder) error {
	old, err := e.snapshot.Table(name)
	if err != nil {
		return err
	}
	dropped := findColumn(old, columnName)
	if dropped < 0 {
		return &NotFoundError{Kind: KindColumn, Name: columnName, Relation: name.Name}
	}
	segments, err := buildSegments(old, dropped)
	if err != nil {
		return err
	}
	e.updateViewSources(old, func(source *ViewSource) { source.ColumnIndexes = shiftIndexes(source.ColumnIndexes, dropped) })
	table := old.CloneDefinition()
	table.Columns = slices.Delete(table.Columns, dropped, dropped+1)
	table.Keys = removeColumn(table.Keys, dropped, func(key *Key) *[]int { return &key.Columns })
	table.Indexes = removeColumn(table.Indexes, dropped, func(index *Index) *[]int { return &index.Columns })
	table.Checks = removeColumn(table.Checks, dropped, func(check *Check) *[]int { return &check.Columns })
	e.putDefinition(table.WithoutRows().Append(segments...))
	e.snapshot = e.snapshot.Without(Target{old.Schema, old.ID, columnName}.key(KindComment))
	return nil
}

// RenameColumn renames a column. Its comment follows, and dependent views keep their meaning.
func (e *Editor) RenameColumn(name Name, oldName, newName string) error {
	old, err := e.snapshot.Table(name)
	if err != nil {
		return err
	}
	index := findColumn(old, oldName)
	if index < 0 {
		return &NotFoundError{Kind: KindColumn, Name: oldName}
	}
	if err := checkColumnUnused(old, newName); err != nil {
		return err
	}
	e.updateViewSources(old, nil)
	table := old.CloneDefinition()
	table.Columns[index].Name = newName
	e.putDefinition(table)
	if comment, ok := e.snapshot.Get(Target{old.Schema, old.ID, oldName}.key(KindComment)).(*Comment); ok {
		moved := *comment
		moved.Target.Column = newName
		e.snapshot = e.snapshot.Without(comment.Key()).With(&moved)
	}
	return nil
}

// Redefine calls modify with a CloneDefinition of a table, names the constraints that have no name, and stores
// the result if checkRows accepts it.
func (e *Editor) Redefine(name Name, modify func(*Table) error, checkRows func(old, modified *Table) error) error {
	old, err := e.snapshot.Table(name)
	if err != nil {
		return err
	}
	table := old.CloneDefinition()
	if err := modify(table); err != nil {
		return err
	}
	if err := cmp.Or(checkStorable(table), e.resolveConstraints(table)); err != nil {
		return err
	}
	if err := checkRows(old, table); err != nil {
		return err
	}
	e.putDefinition(table)
	return nil
}

// removeColumn returns the items that do not include the column at index dropped, with their indexes shifted.
func removeColumn[T any](items []T, dropped int, getColumns func(*T) *[]int) (kept []T) {
	for _, item := range items {
		if columns := getColumns(&item); !slices.Contains(*columns, dropped) {
			*columns = shiftIndexes(*columns, dropped)
			kept = append(kept, item)
		}
	}
	return kept
}

// shiftIndexes maps column indexes to their values after the column at index dropped is removed. That one maps to -1.
func shiftIndexes(indexes []int, dropped int) []int {
	indexes = slices.Clone(indexes)
	for i, index := range indexes {
		if index == dropped {
			indexes[i] = -1
		} else if index > dropped {
			indexes[i]--
		}
	}
	return indexes
}

func findColumn(table *Table, name string) int {
	return slices.IndexFunc(table.Columns, func(c Column) bool { return c.Name == name })
}

func hasColumn(relation Object, name string) bool {
	return slices.ContainsFunc(getFields(relation), func(field column.Field) bool { return field.Name == name })
}

func checkColumnUnused(table *Table, name string) error {
	if findColumn(table, name) >= 0 {
		return &DuplicateError{Kind: KindColumn, Name: name, Relation: table.Name}
	}
	return nil
}
