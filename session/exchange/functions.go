// Package exchange implements the table functions that move data into and out of the server: the exports
// (gsql_export_*), the imports (gsql_import_*), the file readers (read_*), and gsql_split, which divides a query
// into exports on several servers.
//
// A function is resolved while its statement is bound. An exported query shares that statement's snapshot and
// is authorized by its Planner. A function whose columns reveal a file or a table checks the privilege itself,
// before it reads either.
package exchange

import (
	"time"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/format"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session/namespace"
	"github.com/gsqld/gsqld/session/query"
	"github.com/gsqld/gsqld/sql"
)

// StatementContext is what the functions need of their statement.
type StatementContext struct {
	Planner   *query.Planner
	Names     *namespace.Resolver
	LeaseTTL  time.Duration
	ImportDir files.ImportDir
	// Parse parses text in PostgreSQL's dialect, and can be canceled.
	Parse func(text string) ([]sql.Statement, error)
}

// Functions resolves the table functions of one statement.
type Functions struct {
	StatementContext
	// isExporting is set while an exported query is bound and planned.
	isExporting       bool
	hasUnknownColumns bool
}

// ListNames returns the names of the functions that pg_proc lists.
func ListNames() []string {
	return []string{
		exportByHandle, exportByDescriptor, exportToHost, exportAsStream, importFromGPU, importFromStream,
		"read_csv", "read_json", "read_parquet", "read_arrow",
	}
}

// Find returns nil if there is no function of that name.
func (f *Functions) Find(name string) catalog.TableFunction {
	switch name {
	case exportByHandle, exportByDescriptor, exportToHost, exportAsStream:
		return newExportFunction(f, name)
	case splitFunction:
		return func(args []catalog.Argument) (*catalog.VirtualTable, error) { return bindSplit(f, args) }
	case importFromGPU:
		return newGPUImportFunction(f)
	case importFromStream:
		return newStreamImportFunction(f)
	default:
		return f.findFileFunction(name)
	}
}

// HasUnknownColumns reports whether a described statement imports from a parameter, whose value determines the columns.
func (f *Functions) HasUnknownColumns() bool { return f.hasUnknownColumns }

func (f *Functions) findFileFunction(name string) catalog.TableFunction {
	ctx, budget := f.Planner.Env.Context, f.Planner.Runtime.Memory
	read := format.FindTableFunction(buffer.NewContext(ctx, budget), f.ImportDir, name, budget)
	if read == nil {
		return nil
	}
	return func(args []catalog.Argument) (relation *catalog.VirtualTable, err error) {
		if err := f.Planner.Checker.Check(auth.RequireServerFiles(rbac.ReadServerFiles, "read a file")); err != nil {
			return nil, err
		}
		err = budget.Admission().Run(ctx, func() (err error) { // Type inference may have to wait for memory.
			relation, err = read(args)
			return err
		})
		return relation, err
	}
}

// coerceArgument converts a function's argument to kind (text, bytea or bigint), or returns usageError.
func (f *Functions) coerceArgument(value column.Value, kind column.TypeID, usageError error) (column.Value, error) {
	switch actual := value.Type.ID; {
	case value.Null, actual == kind, actual.IsText() && kind.IsText(), actual.IsInteger() && kind.IsInteger():
		return value, nil
	case actual == column.Unknown:
		return pgcodec.ParseLiteral(kind, value.Str, f.Planner.Env.Functions.Zone)
	default:
		return value, usageError
	}
}

func (f *Functions) hasGPU() bool { return f.Planner.Options.GPUUnavailable == "" }

func (f *Functions) newNoGPUError(function string) *sqlerr.Error {
	return sqlerr.New(sqlerr.FeatureNotSupported, "%s needs a GPU", function).WithDetail("No GPU is in use: %s.", f.Planner.Options.GPUUnavailable)
}
