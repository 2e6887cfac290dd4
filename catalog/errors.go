package catalog

import (
	"fmt"

	"github.com/gsqld/gsqld/column"
)

// Editor returns the errors of this file. They have no SQLSTATE: session/ddl gives them PostgreSQL's codes and wording.

// NotFoundError reports that no object of Kind has Name.
type NotFoundError struct {
	Kind ObjectKind
	Name string
	// Relation, if set, is the relation in which a column was looked up.
	Relation string
}

func (e *NotFoundError) Error() string {
	return fmt.Sprintf("catalog: %s %q not found", e.Kind, e.Name)
}

// DuplicateError reports that an object of Kind already has Name.
type DuplicateError struct {
	Kind ObjectKind
	Name string
	// Relation is the relation that has the column or constraint. It is empty if one definition lists a column twice.
	Relation string
}

func (e *DuplicateError) Error() string {
	return fmt.Sprintf("catalog: duplicate %s %q", e.Kind, e.Name)
}

// WrongKindError reports that the relation Name is a table where a view is required, or the reverse.
type WrongKindError struct {
	Name             string
	Expected, Actual ObjectKind
	// IsDrop is set if the operation was Editor.Drop.
	IsDrop bool
}

func (e *WrongKindError) Error() string {
	return fmt.Sprintf("catalog: %q is a %s, expected a %s", e.Name, e.Actual, e.Expected)
}

// DependencyError reports that dropping Targets requires cascade, because of the views in Dependencies.
type DependencyError struct {
	Targets      []Identity
	Dependencies []Dependency
}

func (e *DependencyError) Error() string {
	return fmt.Sprintf("catalog: %d views depend on the dropped relations", len(e.Dependencies))
}

// SchemaNotEmptyError reports that dropping Schema requires cascade. Member is its first relation.
type SchemaNotEmptyError struct {
	Schema string
	Member Identity
}

func (e *SchemaNotEmptyError) Error() string {
	return fmt.Sprintf("catalog: schema %q contains %q", e.Schema, e.Member.Name.Name)
}

// Violation is a rule that a definition breaks.
type Violation string

// The violations.
const (
	TooManyColumns        Violation = "more than MaxColumns columns"
	MultiplePrimaryKeys   Violation = "multiple primary keys"
	UnsupportedKeyType    Violation = "key column of an unsupported type"
	ColumnContainsNulls   Violation = "NOT NULL column contains NULL"
	ViewCycle             Violation = "view depends on itself"
	ViewUsesTemporary     Violation = "permanent view depends on a temporary relation"
	ViewDropsColumns      Violation = "replacement view has fewer columns"
	ViewRenamesColumn     Violation = "replacement view renames a column"
	ViewChangesColumnType Violation = "replacement view changes a column's type"
	DropsPublicSchema     Violation = "the public schema cannot be dropped"
)

// DefinitionError reports an invalid definition of the object Name.
type DefinitionError struct {
	Violation Violation
	Name      string
	// Column is the column concerned, if any, and Replacement its counterpart in a replacement view.
	Column, Replacement column.Field
}

func (e *DefinitionError) Error() string { return fmt.Sprintf("catalog: %q: %s", e.Name, e.Violation) }
