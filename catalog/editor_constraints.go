package catalog

import (
	"strconv"
	"strings"
)

// resolveConstraints validates the keys of an unshared table, makes the columns of its primary key NOT NULL, and
// gives PostgreSQL's default names to its unnamed constraints and indexes.
func (e *Editor) resolveConstraints(table *Table) error {
	primaryKeyCount := 0
	for _, key := range table.Keys {
		for _, index := range key.Columns {
			c := &table.Columns[index]
			if c.Type.ID.CheckKey() != nil {
				return &DefinitionError{Violation: UnsupportedKeyType, Name: table.Name, Column: c.Field}
			}
			c.NotNull = c.NotNull || key.Primary
		}
		if key.Primary {
			primaryKeyCount++
		}
	}
	if primaryKeyCount > 1 {
		return &DefinitionError{Violation: MultiplePrimaryKeys, Name: table.Name}
	}
	return nameConstraints(table, e.snapshot.collectRelationNames(table.Schema, table.ID))
}

// namespace assigns unique names to the constraints or indexes of table.
type namespace struct {
	table *Table
	used  map[string]bool
}

// reserveName marks *name as used, after generating it from columns and label if it is empty. It reports false
// if the name was already used.
func (n namespace) reserveName(name *string, columns []int, label string) bool {
	parts := []string{n.table.Name}
	for _, index := range columns {
		parts = append(parts, n.table.Columns[index].Name)
	}
	const maxNameBytes = 63
	for stem, suffix, attempt := strings.Join(parts, "_"), "_"+label, 1; *name == ""; attempt++ {
		if candidate := strings.ToValidUTF8(stem[:min(len(stem), maxNameBytes-len(suffix))], "") + suffix; !n.used[candidate] {
			*name = candidate
		}
		suffix = "_" + label + strconv.Itoa(attempt)
	}
	unused := !n.used[*name]
	n.used[*name] = true
	return unused
}

// nameConstraints adds to relationNames, the names that are in use in the table's schema.
func nameConstraints(table *Table, relationNames map[string]bool) error {
	relations, constraints := namespace{table, relationNames}, namespace{table, map[string]bool{}}
	relations.used[table.Name] = true
	for i := range table.Keys {
		key, columns, label := &table.Keys[i], table.Keys[i].Columns, "key"
		if key.Primary {
			columns, label = nil, "pkey"
		} else if key.IndexOnly {
			label = "idx"
		}
		if !relations.reserveName(&key.Name, columns, label) {
			return &DuplicateError{Kind: KindRelation, Name: key.Name}
		}
		constraints.used[key.Name] = !key.IndexOnly
	}
	for i := range table.Indexes {
		if index := &table.Indexes[i]; !relations.reserveName(&index.Name, index.Columns, "idx") {
			return &DuplicateError{Kind: KindRelation, Name: index.Name}
		}
	}
	for i := range table.Checks {
		check, columns := &table.Checks[i], table.Checks[i].Columns
		if len(columns) > 1 {
			columns = nil
		}
		if !constraints.reserveName(&check.Name, columns, "check") {
			return &DuplicateError{Kind: KindConstraint, Name: check.Name, Relation: table.Name}
		}
	}
	return nil
}

// collectRelationNames returns the names of the relations and indexes in schema, except the indexes of the table
// with excludedID.
func (s *Snapshot) collectRelationNames(schema string, excludedID uint64) map[string]bool {
	names := map[string]bool{}
	for relation := range s.scanSchema(KindRelation, schema) {
		names[relation.Key().Name] = true
		if table, ok := relation.(*Table); ok && table.ID != excludedID {
			for _, index := range table.IndexNames() {
				names[index] = true
			}
		}
	}
	return names
}

// checkNameUnused fails if a relation or an index has name.
func (s *Snapshot) checkNameUnused(name Name) error {
	if s.collectRelationNames(name.Schema, 0)[name.Name] {
		return &DuplicateError{Kind: KindRelation, Name: name.Name}
	}
	return nil
}
