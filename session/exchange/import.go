package exchange

import (
	"io"
	"slices"
	"strings"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/format"
	"github.com/gsqld/gsqld/format/arrow"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session/privileges"
	"github.com/gsqld/gsqld/sql"
)

// The import functions, whose columns are those of the Arrow schema among their arguments.
const (
	importFromGPU    = "gsql_import_gpu"
	importFromStream = "gsql_import_arrow"
)

// targetTableParam optionally names the table that the rows are for; see format.CastLosslessly.
const targetTableParam = "target_table"

func newStreamImportFunction(f *Functions) catalog.TableFunction {
	params := []column.Field{catalog.Field("data", column.Bytea)}
	return newImportFunction(f, importFromStream, params, func(args []column.Value) (*catalog.VirtualTable, error) {
		return arrow.ImportStream(importFromStream, args[0].Str, f.Planner.Runtime.Memory)
	})
}

// handleParam may be NULL, as an export's is when there are no rows.
const handleParam = "ipc_handle"

func newGPUImportFunction(f *Functions) catalog.TableFunction {
	engine, field := f.Planner.Runtime.GPU, catalog.Field
	params := []column.Field{
		field(handleParam, column.Bytea), field("size_bytes", column.Int8), field("row_count", column.Int8),
		field("arrow_schema", column.Bytea), field("layout", column.Text),
	}
	return newImportFunction(f, importFromGPU, params, func(args []column.Value) (*catalog.VirtualTable, error) {
		if !f.hasGPU() {
			return nil, f.newNoGPUError(importFromGPU).WithHint("Send an Arrow stream to %s instead.", importFromStream)
		}
		return arrow.ImportAllocation(importFromGPU, arrow.Allocation{
			Size: args[1].Int, Rows: args[2].Int, Schema: args[3].Str, Layout: args[4].Str, Budget: f.Planner.Runtime.Memory,
			WithReader: func(read func(io.ReaderAt) error) error {
				return engine.OpenIPCHandle([]byte(args[0].Str), args[1].Int, read)
			},
		})
	})
}

// newImportFunction returns a function that calls open with a value for each of params.
func newImportFunction(f *Functions, name string, params []column.Field, open func([]column.Value) (*catalog.VirtualTable, error)) catalog.TableFunction {
	usageError := sqlerr.New(sqlerr.UndefinedFunction, "function %s does not take these arguments", name).
		WithHint("Pass these by position: %s. %s text may follow by name.", formatSignature(params), targetTableParam)
	return func(args []catalog.Argument) (virtual *catalog.VirtualTable, err error) {
		targetName := column.Null(column.Text.Type())
		if last := len(args) - 1; last >= 0 && args[last].Name == targetTableParam {
			if targetName, err = f.coerceArgument(args[last].Value, column.Text, usageError); err != nil {
				return nil, err
			}
			args = args[:last]
		}
		if len(args) != len(params) || slices.ContainsFunc(args, func(arg catalog.Argument) bool { return arg.Name != "" }) {
			return nil, usageError
		}
		values, types := make([]column.Value, len(args)), make([]column.Type, len(args))
		var missing string
		for i, param := range params {
			if values[i], err = f.coerceArgument(args[i].Value, param.Type.ID, usageError); err != nil {
				return nil, err
			}
			if types[i] = param.Type; values[i].Null && param.Name != handleParam {
				missing = param.Name
			}
		}
		switch {
		case missing != "" && f.Planner.IsDescribing():
			virtual, f.hasUnknownColumns = &catalog.VirtualTable{Name: name}, true
		case missing != "":
			return nil, sqlerr.New(sqlerr.NullValueNotAllowed, "argument %s of %s must not be null", missing, name)
		default:
			if virtual, err = open(values); err != nil {
				return nil, err
			}
		}
		if virtual.ArgTypes = types; targetName.Null {
			return virtual, nil
		}
		targets, err := findInsertColumns(f, targetName.Str)
		if err != nil {
			return nil, err
		}
		var converted *catalog.VirtualTable
		env, budget := f.Planner.Env, f.Planner.Runtime.Memory
		err = budget.Admission().Run(env.Context, func() (err error) {
			converted, err = format.CastLosslessly(buffer.NewContext(env.Context, budget), virtual, targets, env.Functions.Zone)
			return err
		})
		return converted, err
	}
}

// findInsertColumns returns the columns of a table that the role may insert into. tableName is in SQL's
// syntax. The privilege is checked here, since the columns' types show in the function's result.
func findInsertColumns(f *Functions, tableName string) ([]column.Field, error) {
	parts, isValid := sql.SplitNames(tableName, '.')
	if !isValid || len(parts) == 0 || len(parts) > 2 {
		return nil, sqlerr.New(sqlerr.InvalidName, `%s "%s" is not a table name`, targetTableParam, sqlerr.Excerpt(tableName))
	}
	name := sql.Name{Name: parts[len(parts)-1]}
	if len(parts) == 2 {
		name.Schema = parts[0]
	}
	if f.Names.HasSchema(name.Schema) {
		if err := f.Planner.Checker.Check(auth.RequireSchemaUsage(auth.Object{Schema: name.Schema, Relation: name.Name})); err != nil {
			return nil, err
		}
	}
	relation, _ := f.Names.FindRelation(name)
	table, isTable := relation.(*catalog.Table)
	if !isTable {
		return nil, sqlerr.New(sqlerr.UndefinedTable, `table "%s" does not exist`, strings.Join(parts, "."))
	}
	if err := f.Planner.Checker.Check(auth.RequirePrivilege(privileges.ObjectOf(table), rbac.Insert)); err != nil {
		return nil, err
	}
	return table.Fields(), nil
}

func formatSignature(params []column.Field) string {
	var parts []string
	for _, param := range params {
		parts = append(parts, param.Name+" "+param.Type.String())
	}
	return strings.Join(parts, ", ")
}
