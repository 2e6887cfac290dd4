package exchange

import (
	"context"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec"
	"github.com/gsqld/gsqld/exec/gpu"
	"github.com/gsqld/gsqld/format/arrow"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/monitor"
	"github.com/gsqld/gsqld/planner/bind"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/session/query"
	"github.com/gsqld/gsqld/sql"
)

// The export functions. Each takes a query's text, its arguments, and perhaps step => token
// and max_rows => n.
const (
	exportByHandle     = "gsql_export_gpu"
	exportByDescriptor = "gsql_export_gpu_descriptor"
	exportToHost       = "gsql_export_host"
	exportAsStream     = "gsql_export_arrow"

	maxRowsOption = "max_rows"
)

// exportCall is a call of an export function. The exported query shares its caller's snapshot.
type exportCall struct {
	*Functions
	name    string
	text    column.Value
	args    []column.Value
	maxRows column.Value
	// step, if set, asks for one step of the query in place of the whole.
	step *column.Value
	// argTypes has the type that each of the function's arguments is read as.
	argTypes []column.Type
	// query is nil if the statement is only described.
	query *query.Query
}

func newExportFunction(f *Functions, name string) catalog.TableFunction {
	return func(args []catalog.Argument) (*catalog.VirtualTable, error) {
		call := &exportCall{Functions: f, name: name, maxRows: column.Null(column.Int8.Type())}
		if err := call.bindArguments(args); err != nil {
			return nil, err
		}
		if err := call.prepare(); err != nil {
			return nil, err
		}
		virtual := call.newRelation()
		virtual.ArgTypes = call.argTypes
		return virtual, nil
	}
}

func (c *exportCall) bindArguments(args []catalog.Argument) error {
	usageError := sqlerr.New(sqlerr.UndefinedFunction, "function %s does not take these arguments", c.name).
		WithHint("Pass the text of a query, then a value for each of its parameters, and then perhaps %s => n.", maxRowsOption)
	if len(args) == 0 {
		return usageError
	}
	for i, arg := range args {
		kind, err := column.Text, error(nil)
		switch {
		case arg.Name == "" && i == 0:
			c.text, err = c.coerceArgument(arg.Value, kind, usageError)
		case arg.Name == "":
			c.args = append(c.args, arg.Value)
		case arg.Name == stepOption && i > 0 && c.step == nil:
			c.step = new(column.Value)
			*c.step, err = c.coerceArgument(arg.Value, kind, usageError)
		case arg.Name == maxRowsOption && i > 0 && i == len(args)-1:
			kind = column.Int8
			c.maxRows, err = c.coerceArgument(arg.Value, kind, usageError)
		default:
			err = usageError
		}
		if err != nil {
			return err
		}
		c.argTypes = append(c.argTypes, kind.Type())
	}
	return nil
}

func (c *exportCall) targetsGPU() bool {
	return c.name == exportByHandle || c.name == exportByDescriptor
}

func (c *exportCall) prepare() error {
	switch {
	case c.targetsGPU() && !c.hasGPU():
		return c.newNoGPUError(c.name).WithHint("Export the result to the host's memory instead, with %s.", exportToHost)
	case c.isExporting:
		return sqlerr.Unsupported("an export within an export")
	case !c.maxRows.Null && c.maxRows.Int < 0:
		return sqlerr.New(sqlerr.InvalidRowCountInLimit, "%s must not be negative", maxRowsOption)
	case c.text.Null && c.Planner.IsDescribing(): // The text is itself a parameter.
		return nil
	case c.text.Null:
		return sqlerr.New(sqlerr.NullValueNotAllowed, "the query to export must not be null")
	}
	c.isExporting = true
	defer func() { c.isExporting = false }()
	if err := c.planExported(); err != nil {
		return c.wrapQueryError(err)
	}
	return nil
}

func (c *exportCall) planExported() error {
	tree, err := c.parseQuery()
	if err != nil {
		return err
	}
	params := query.NewParams(c.args)
	if c.Planner.IsDescribing() {
		params.Values = nil
		_, err := bind.Query(c.Planner.Env, tree, params)
		copy(c.argTypes[1:1+len(c.args)], params.Types)
		return err
	}
	var bound *bind.Result
	if c.step == nil {
		bound, err = bind.Query(c.Planner.Env, tree, params)
	} else {
		bound, err = bindStep(c.Functions, tree, params, c.step.Str)
	}
	if err != nil {
		return err
	}
	if !c.maxRows.Null {
		bound.Query.Root = &logical.Limit{Input: bound.Query.Root, Count: c.maxRows.Int}
	}
	if c.targetsGPU() {
		c.query, err = c.Planner.PlanGPUExport(bound)
	} else {
		c.query, err = c.Planner.Plan(bound)
	}
	return err
}

func (c *exportCall) parseQuery() (*sql.Query, error) {
	trees, err := c.Parse(c.text.Str)
	if err != nil {
		return nil, err
	}
	if len(trees) == 1 {
		if tree, isQuery := trees[0].(*sql.Query); isQuery {
			return tree, nil
		}
	}
	return nil, sqlerr.New(sqlerr.InvalidParameterValue, "only a single query can be exported")
}

func (c *exportCall) newRelation() *catalog.VirtualTable {
	switch c.name {
	case exportByHandle:
		return c.Planner.Runtime.Leases.ByHandle(c.name, c.LeaseTTL, c.produce)
	case exportAsStream:
		return &catalog.VirtualTable{Name: c.name, Fields: []column.Field{catalog.Field("data", column.Bytea)}, EstimatedRows: 1, TableSource: catalog.ReadFunc(c.readStream)}
	default:
		return c.Planner.Runtime.Leases.ByDescriptor(c.name, c.LeaseTTL, c.produce)
	}
}

// recordPlan records the engines of the exported query, instead of those of the query that calls the function.
func (c *exportCall) recordPlan() {
	c.Planner.Runtime.Backend.UpdateRecord(func(r *monitor.Record) { r.SetExportedPlan(c.query.Plan) })
}

// produce is an ipcexport.Producer.
func (c *exportCall) produce(ctx context.Context, admit arrow.AdmitFunc) (*arrow.Export, error) {
	c.recordPlan()
	switch executor, q := exec.New(c.Planner.Runtime.Config), c.query; c.name {
	case exportByHandle:
		return executor.ExportToGPU(ctx, q.Plan, q.Fields, gpu.ByHandle, admit)
	case exportByDescriptor:
		return executor.ExportToGPU(ctx, q.Plan, q.Fields, gpu.ByDescriptor, admit)
	default:
		return executor.ExportToHost(ctx, q.Plan, q.Fields, admit)
	}
}

func (c *exportCall) readStream(ctx context.Context, projection []int, emit column.Emit) error {
	c.recordPlan()
	return exec.New(c.Planner.Runtime.Config).Stream(ctx, c.query.Plan, c.query.Fields, func(chunk string) error {
		batch := &column.Batch{Rows: 1}
		for range projection {
			batch.Columns = append(batch.Columns, &column.Vector{Type: column.Bytea.Type(), Strings: []string{chunk}})
		}
		return emit(batch)
	})
}
