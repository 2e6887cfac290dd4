package session

import (
	"slices"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind"
	"github.com/gsqld/gsqld/session/settings"
	"github.com/gsqld/gsqld/sql"
)

// describer finds the parameter types and result columns of a statement without running it.
type describer struct {
	settings *settings.Store
	objects  *namedObjects
	scopes   *scopeFactory
}

// prepare describes a parsed statement, and stores it under name. types are the declared parameter types.
func (d describer) prepare(name string, statement *Statement, types []column.Type) error {
	if err := d.objects.statements.checkNewName(name); err != nil {
		return err
	}
	statement.bytes = sql.EstimateMemoryBytes(statement.text)
	if err := d.objects.checkMemory(name, statement.bytes); err != nil {
		return err
	}
	target, err := d.objects.statements.resolveExecute(statement.tree)
	if err != nil {
		return err
	}
	params := &bind.Params{Types: slices.Clone(types)}
	if statement.Fields, err = d.describe(statement.tree, params); err != nil {
		return err
	}
	if i := slices.Index(params.Types, column.Unknown.Type()); i >= 0 {
		return sqlerr.New(sqlerr.IndeterminateDatatype, "could not determine data type of parameter $%d", i+1)
	}
	statement.Params, statement.returnsRows, statement.created = params.Types, returnsRows(target), time.Now()
	d.objects.statements[name] = statement
	return nil
}

// describe returns a statement's result columns, and infers its parameter types in params.
func (d describer) describe(tree sql.Statement, params *bind.Params) (fields []column.Field, _ error) {
	switch tree := tree.(type) {
	case *sql.Query:
		return d.describeQuery(tree, params)
	case *sql.Declare:
		_, err := d.describeQuery(tree.Query, params)
		return nil, err
	case *sql.Fetch:
		if portal := d.objects.portals.byName[tree.Cursor]; portal != nil && !tree.Move {
			return portal.Statement.Fields, nil
		}
		return nil, nil
	case *sql.Execute:
		statement, err := d.objects.statements.find(tree.Name)
		if err != nil {
			return nil, err
		}
		return statement.Fields, nil
	case *sql.Show:
		result, err := showSetting(&d.settings.Current, tree.Name)
		return result.fields, err
	case *sql.Explain:
		_, err := d.describe(tree.Statement, params)
		return newExplainFields(), err
	case *sql.CreateTableAs:
		return nil, d.describeLoad(func(env bind.Env) error {
			_, err := bind.Query(env, tree.Query, params)
			return err
		})
	case sql.DML:
		err := d.describeLoad(func(env bind.Env) error {
			bound, err := bind.Change(env, tree, params)
			if err == nil {
				fields = bound.Returning
			}
			return err
		})
		return fields, err
	default:
		return nil, nil
	}
}

func (d describer) describeQuery(tree *sql.Query, params *bind.Params) (fields []column.Field, _ error) {
	sc := d.scopes.openForDescribe()
	err := sc.planner.Describe(func(env bind.Env) error {
		bound, err := bind.Query(env, tree, params)
		if err == nil {
			fields = bound.Fields
		}
		return err
	})
	if sc.hasUnknownColumns() {
		return nil, sqlerr.Unsupported("a query that imports from a parameter").
			WithDetail("The result's columns depend on the parameter's value.").
			WithHint("Import in CREATE TABLE AS or in INSERT, or pass constants.")
	}
	return fields, err
}

// describeLoad binds a statement that stores a query's rows. If it imports from a parameter, its errors are
// deferred until it runs, when the imported columns are known.
func (d describer) describeLoad(bindStatement func(bind.Env) error) error {
	sc := d.scopes.openForDescribe()
	if err := sc.planner.Describe(bindStatement); !sc.hasUnknownColumns() {
		return err
	}
	return nil
}
