package ddl

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session/namespace"
)

const cascadeHint = "Use DROP ... CASCADE to drop the dependent objects too."

// translateError gives an error of package catalog PostgreSQL's SQLSTATE and wording. It returns any other unchanged.
func translateError(err error) error {
	if e, ok := errors.AsType[*catalog.NotFoundError](err); ok {
		return translateNotFound(e)
	}
	if e, ok := errors.AsType[*catalog.DuplicateError](err); ok {
		return translateDuplicate(e)
	}
	if e, ok := errors.AsType[*catalog.WrongKindError](err); ok {
		return translateWrongKind(e)
	}
	if e, ok := errors.AsType[*catalog.DependencyError](err); ok {
		return translateDependency(e)
	}
	if e, ok := errors.AsType[*catalog.SchemaNotEmptyError](err); ok {
		return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop schema %s because other objects depend on it", e.Schema).
			WithDetail("%s depends on schema %s", describeRelation(e.Member), e.Schema).WithHint(cascadeHint)
	}
	if e, ok := errors.AsType[*catalog.DefinitionError](err); ok {
		return translateDefinition(e)
	}
	return err
}

func translateNotFound(e *catalog.NotFoundError) error {
	switch {
	case e.Kind == catalog.KindSchema:
		return namespace.NewUndefinedSchemaError(e.Name)
	case e.Kind != catalog.KindColumn:
		return sqlerr.New(sqlerr.UndefinedTable, `%s "%s" does not exist`, e.Kind, e.Name)
	case e.Relation == "":
		return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, e.Name)
	default:
		return newUndefinedColumnError(e.Name, e.Relation)
	}
}

func translateDuplicate(e *catalog.DuplicateError) error {
	switch {
	case e.Kind == catalog.KindSchema:
		return sqlerr.New(sqlerr.DuplicateSchema, `schema "%s" already exists`, e.Name)
	case e.Kind == catalog.KindConstraint:
		return sqlerr.New(sqlerr.DuplicateObject, `constraint "%s" for relation "%s" already exists`, e.Name, e.Relation)
	case e.Kind != catalog.KindColumn:
		return newDuplicateRelationError(e.Name)
	case e.Relation == "":
		return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, e.Name)
	default:
		return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, e.Name, e.Relation)
	}
}

func translateWrongKind(e *catalog.WrongKindError) error {
	err := sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a %s`, e.Name, e.Expected)
	if e.IsDrop {
		return err.WithHint("Use DROP %s to remove a %s.", strings.ToUpper(string(e.Actual)), e.Actual)
	}
	return err
}

func translateDependency(e *catalog.DependencyError) error {
	lines := make([]string, len(e.Dependencies))
	for i, dependency := range e.Dependencies {
		lines[i] = fmt.Sprintf("%s depends on %s", describeRelation(dependency.View), describeRelation(dependency.On))
	}
	err := sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop %s because other objects depend on it", describeRelation(e.Targets[0]))
	if len(e.Targets) > 1 {
		err = sqlerr.New(err.Code, "cannot drop desired object(s) because other objects depend on them")
	}
	return err.WithDetail("%s", strings.Join(lines, "\n")).WithHint(cascadeHint)
}

func translateDefinition(e *catalog.DefinitionError) error {
	switch e.Violation {
	case catalog.TooManyColumns:
		return sqlerr.New(sqlerr.TooManyColumns, "tables can have at most %d columns", catalog.MaxColumns)
	case catalog.MultiplePrimaryKeys:
		return sqlerr.New(sqlerr.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, e.Name)
	case catalog.UnsupportedKeyType:
		return sqlerr.Unsupported("a key on a column of type %s", e.Column.Type)
	case catalog.ColumnContainsNulls:
		return sqlerr.New(sqlerr.NotNullViolation, `column "%s" of relation "%s" contains null values`, e.Column.Name, e.Name)
	case catalog.ViewCycle:
		return sqlerr.New(sqlerr.InvalidObjectDefinition, `infinite recursion detected in rules for relation "%s"`, e.Name)
	case catalog.ViewUsesTemporary:
		return sqlerr.Unsupported("a permanent view of a temporary relation")
	case catalog.ViewDropsColumns:
		return sqlerr.New(sqlerr.InvalidTableDefinition, "cannot drop columns from view")
	case catalog.ViewRenamesColumn:
		return sqlerr.New(sqlerr.InvalidTableDefinition, `cannot change name of view column "%s" to "%s"`, e.Column.Name, e.Replacement.Name)
	case catalog.ViewChangesColumnType:
		return sqlerr.New(sqlerr.InvalidTableDefinition,
			`cannot change data type of view column "%s" from %s to %s`, e.Column.Name, e.Column.Type, e.Replacement.Type)
	case catalog.DropsPublicSchema:
		return sqlerr.Unsupported("dropping schema %s", e.Name)
	default:
		return e
	}
}

func describeRelation(relation catalog.Identity) string {
	return string(relation.Kind) + " " + relation.Name.Name
}

func newDuplicateRelationError(name string) error {
	return sqlerr.New(sqlerr.DuplicateTable, `relation "%s" already exists`, name)
}

func newUndefinedColumnError(columnName, tableName string) error {
	return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, columnName, tableName)
}

func newNotTableError(name string) error {
	return sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a table`, name)
}
