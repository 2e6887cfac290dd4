package exchange

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"slices"
	"time"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/format/arrow"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind"
	"github.com/gsqld/gsqld/planner/shard"
	"github.com/gsqld/gsqld/session/privileges"
	"github.com/gsqld/gsqld/session/query"
	"github.com/gsqld/gsqld/sql"
)

// splitFunction takes a query's text, its arguments and shard_keys => json. It lists the steps in which
// several servers answer the query. An export function runs one of them when given step => token.
const (
	splitFunction   = "gsql_split"
	shardKeysOption = "shard_keys"
	stepOption      = "step"
)

// maxClockSkew limits how far a token may move now() for a view that hides rows, possibly by time.
// Tokens are not authenticated, so any client can write one.
const maxClockSkew = time.Minute

// stepToken is what another server needs, besides the query, to make the same split.
type stepToken struct {
	// ShardKeys has the name of each table's key, or nil if the table is replicated.
	ShardKeys map[string]*string `json:"shard_keys"`
	Now       time.Time          `json:"now"`
	Signature string             `json:"signature"`
	Step      int                `json:"step"`
}

// splitQuery is a bound query and its steps.
type splitQuery struct {
	*shard.Plan
	bound *bind.Result
	token stepToken
	// names has the tables' names in token, by ID.
	names map[uint64]string
}

func bindSplit(f *Functions, args []catalog.Argument) (*catalog.VirtualTable, error) {
	usageError := sqlerr.New(sqlerr.UndefinedFunction, "function %s does not take these arguments", splitFunction).
		WithHint("Pass the text of a query, then a value for each of its parameters, and then %s => json.", shardKeysOption)
	last := slices.IndexFunc(args, func(arg catalog.Argument) bool { return arg.Name != "" })
	call := &exportCall{Functions: f, name: splitFunction, maxRows: column.Null(column.Int8.Type())}
	if last < 0 || last != len(args)-1 || args[last].Name != shardKeysOption || call.bindArguments(args[:last]) != nil {
		return nil, usageError
	}
	shardKeys, err := f.coerceArgument(args[last].Value, column.Text, usageError)
	if err != nil {
		return nil, err
	}
	var rows [][]column.Value
	if f.Planner.IsDescribing() || f.isExporting || call.text.Null {
		err = call.prepare() // It finds the types of the parameters, or the reason to refuse.
	} else {
		rows, err = call.listSteps(shardKeys.Str)
	}
	field := catalog.Field
	steps := catalog.NewRowTable(splitFunction, []column.Field{
		field("step", column.Int4), field("on_shards", column.Bool), field("tables", column.Text), field("inputs", column.Text),
		field("result", column.Text), field("arrow_schema", column.Bytea), field("token", column.Text),
	}, func(context.Context) ([][]column.Value, error) { return rows, nil })
	steps.ArgTypes = call.argTypes
	return steps, err
}

func (c *exportCall) listSteps(shardKeys string) (rows [][]column.Value, _ error) {
	token := stepToken{Now: c.Planner.Env.Functions.Now}
	if json.Unmarshal([]byte(shardKeys), &token.ShardKeys) != nil {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "%s is not a JSON object of names", shardKeysOption).
			WithHint(`Name each table's shard key, or null if it is replicated: {"orders": "id", "products": null}.`)
	}
	c.isExporting = true
	defer func() { c.isExporting = false }()
	tree, err := c.parseQuery()
	if err != nil {
		return nil, c.wrapQueryError(err)
	}
	q, err := newSplitQuery(c.Functions, tree, query.NewParams(c.args), token)
	if err != nil {
		return nil, c.wrapQueryError(err)
	}
	for _, step := range q.Steps {
		row, err := q.formatStep(step)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func newSplitQuery(f *Functions, tree *sql.Query, params *bind.Params, token stepToken) (*splitQuery, error) {
	env, functions := f.Planner.Env, *f.Planner.Env.Functions
	env.Functions, functions.Now = &functions, token.Now
	bound, err := bind.Query(env, tree, params)
	if err != nil {
		return nil, err
	}
	if err := f.Planner.Authorize(bound); err != nil {
		return nil, err
	}
	if localNow := f.Planner.Env.Functions.Now; token.Now.Sub(localNow).Abs() > maxClockSkew && readsOnlyThroughView(f.Planner.Checker, bound.Accesses) {
		token.Now = localNow
		return newSplitQuery(f, tree, params, token)
	}
	q, layout := &splitQuery{bound: bound, token: token, names: map[uint64]string{}}, shard.Layout{}
	for name, key := range token.ShardKeys {
		table, _ := f.Names.FindRelation(sql.Name{Name: name})
		isRead := slices.ContainsFunc(bound.Accesses, func(a bind.Access) bool { return a.Relation == table })
		if table, ok := table.(*catalog.Table); ok && isRead {
			q.names[table.ID] = name
			if layout[table.ID], err = findShardKey(table, key); err != nil {
				return nil, err
			}
		}
	}
	if q.Plan, err = shard.Split(f.Planner.Env.Context, bound.Query, layout, env.Functions); err != nil {
		return nil, err
	}
	q.token.Signature = q.Signature()
	return q, nil
}

func findShardKey(table *catalog.Table, name *string) (int, error) {
	if name == nil {
		return shard.Replicated, nil
	}
	index := slices.IndexFunc(table.Columns, func(c catalog.Column) bool { return c.Name == *name })
	if index < 0 {
		return 0, sqlerr.New(sqlerr.UndefinedColumn, "column %q of relation %q does not exist", *name, table.Name)
	}
	if t := table.Columns[index].Type; !shard.CanBeKey(t.ID) {
		return 0, sqlerr.Unsupported("a shard key of type %s", t).WithHint("Shard by an integer, text or date column.")
	}
	return index, nil
}

func (q *splitQuery) getFields(step *shard.Step) []column.Field {
	if step.Number == len(q.Steps) {
		return q.bound.Fields
	}
	return step.Fields()
}

// formatResultTable names the table in which later steps expect a step's result.
func formatResultTable(step int) string { return fmt.Sprint("gsql_step_", step) }

func (q *splitQuery) formatStep(step *shard.Step) ([]column.Value, error) {
	if err := arrow.CheckLayout(q.getFields(step)); err != nil {
		return nil, err
	}
	layout := arrow.NewLayout(0)
	for _, field := range q.getFields(step) {
		layout.Add(field, true, 0)
	}
	schema, err := layout.Schema()
	tables, inputs, token := []string{}, []string{}, q.token
	for _, id := range step.Tables {
		tables = append(tables, q.names[id])
	}
	for _, number := range step.Inputs {
		inputs = append(inputs, formatResultTable(number))
	}
	token.Step = step.Number
	return []column.Value{
		column.IntValue(column.Int4, int64(step.Number)), column.BoolValue(step.OnShards), marshalText(tables), marshalText(inputs),
		column.TextValue(formatResultTable(step.Number)), {Type: column.Bytea.Type(), Str: string(schema)}, marshalText(token),
	}, err
}

func marshalText[T []string | stepToken](v T) column.Value {
	text, _ := json.Marshal(v, json.Deterministic(true)) // These types cannot fail.
	return column.TextValue(string(text))
}

// readsOnlyThroughView reports whether a view gives the current role access to a relation that it may not read.
func readsOnlyThroughView(checker *auth.Checker, accesses []bind.Access) bool {
	return slices.ContainsFunc(accesses, func(a bind.Access) bool {
		return a.Via != nil && checker.Check(auth.RequirePrivilege(privileges.ObjectOf(a.Relation), rbac.Select)) != nil
	})
}
