package ddl

import (
	"cmp"
	"context"
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind"
	"github.com/gsqld/gsqld/sql"
)

const notIdentityMessage = `column "%s" is not an identity column`

// alterColumn applies an ALTER COLUMN action that changes no stored value.
func alterColumn(ctx context.Context, e *executor, name catalog.Name, action sql.AlterTableAction) error {
	modify := func(columnName string, change func(*catalog.Column) error) error {
		return e.redefineColumn(ctx, name, columnName, func(table *catalog.Table, index int) error { return change(&table.Columns[index]) })
	}
	switch action := action.(type) {
	case *sql.SetDefault:
		return modify(action.Name, func(c *catalog.Column) error { return setDefault(e.planner.Env, c, action.ColumnDef) })
	case *sql.SetNotNull:
		return e.redefineColumn(ctx, name, action.Column, func(table *catalog.Table, index int) error { return setNotNull(table, index, action.NotNull) })
	case *sql.AddIdentity:
		return modify(action.Column, func(c *catalog.Column) error { return addIdentity(e.planner.Env, c, action.Sequence) })
	case *sql.DropIdentity:
		return modify(action.Column, func(c *catalog.Column) error { return dropIdentity(e.notifier, c, action.IfExists) })
	case *sql.Restart:
		return modify(action.Column, func(c *catalog.Column) error { return restartSequence(c, action.With) })
	default:
		return sqlerr.Unsupported("this form of ALTER TABLE")
	}
}

func setDefault(env bind.Env, c *catalog.Column, definition sql.ColumnDef) (err error) {
	if err := checkNotIdentity(c); err != nil {
		return err
	}
	definition.Field, definition.NotNull = c.Field, c.NotNull
	*c, err = bindColumn(env, definition)
	return err
}

func setNotNull(table *catalog.Table, index int, notNull bool) error {
	c := &table.Columns[index]
	if c.NotNull = notNull; notNull {
		return nil
	}
	if slices.ContainsFunc(table.Keys, func(key catalog.Key) bool { return key.Primary && slices.Contains(key.Columns, index) }) {
		return sqlerr.New(sqlerr.InvalidTableDefinition, `column "%s" is in a primary key`, c.Name)
	}
	return checkNotIdentity(c)
}

func checkNotIdentity(c *catalog.Column) error {
	if c.Sequence != nil && c.Sequence.Identity {
		return sqlerr.New(sqlerr.SyntaxError, `column "%s" is an identity column`, c.Name)
	}
	return nil
}

func addIdentity(env bind.Env, c *catalog.Column, sequence *sql.SequenceOptions) (err error) {
	switch {
	case !c.NotNull:
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `column "%s" must be declared NOT NULL before identity can be added`, c.Name)
	case c.Default != "" || c.Sequence != nil:
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `column "%s" already has a default value`, c.Name)
	}
	*c, err = bindColumn(env, sql.ColumnDef{Field: c.Field, NotNull: true, Sequence: sequence})
	return err
}

func dropIdentity(n notifier, c *catalog.Column, ifExists bool) error {
	switch {
	case c.Sequence != nil && c.Sequence.Identity:
		c.Sequence = nil
	case ifExists:
		n.notify(sqlerr.Success, notIdentityMessage+", skipping", c.Name)
	default:
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, notIdentityMessage, c.Name)
	}
	return nil
}

// restartSequence sets the next value, or restores the start value if next is nil. It also accepts a serial
// column, because ALTER SEQUENCE cannot restart one.
func restartSequence(c *catalog.Column, next *int64) error {
	if c.Sequence == nil {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, notIdentityMessage, c.Name)
	}
	first := *cmp.Or(next, &c.Sequence.Start)
	if first < 1 {
		return sqlerr.New(sqlerr.InvalidParameterValue, "RESTART value (%d) cannot be less than MINVALUE (1)", first)
	}
	c.Sequence = c.Sequence.CloneRestarted(first)
	return nil
}
