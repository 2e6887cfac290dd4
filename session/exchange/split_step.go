package exchange

import (
	"encoding/json/v2"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind"
	"github.com/gsqld/gsqld/sql"
)

// bindStep binds the step of a query that a token from splitFunction identifies.
func bindStep(f *Functions, tree *sql.Query, params *bind.Params, text string) (*bind.Result, error) {
	var token stepToken
	invalid := sqlerr.New(sqlerr.InvalidParameterValue, "%s is not a token from %s", stepOption, splitFunction)
	if json.Unmarshal([]byte(text), &token) != nil {
		return nil, invalid
	}
	q, err := newSplitQuery(f, tree, params, token)
	switch {
	case err != nil:
		return nil, err
	case q.token.Signature != token.Signature:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "this server splits the query differently than the one that made the token").
			WithHint("The servers need the same version, time zone, tables and views. A function such as pg_backend_pid() has no one value for all. " +
				"Nor has now() after a minute, for a role that may read a view but not its tables.")
	case token.Step < 1 || token.Step > len(q.Steps):
		return nil, invalid
	}
	step, inputs := q.Steps[token.Step-1], map[int]*catalog.Table{}
	bound := &bind.Result{Fields: q.getFields(step)}
	for _, number := range step.Inputs {
		relation, _ := f.Names.FindRelation(sql.Name{Name: formatResultTable(number)})
		table, found := relation.(*catalog.Table)
		if !found {
			return nil, sqlerr.New(sqlerr.UndefinedTable, "table %q does not exist", formatResultTable(number)).
				WithHint("Put the result of step %d in a temporary table of that name.", number)
		}
		inputs[number], bound.Accesses = table, append(bound.Accesses, bind.Access{Relation: table, Command: "SELECT"})
	}
	bound.Query, err = q.Query(step, inputs)
	return bound, err
}

// wrapQueryError attributes err to the call's query. It clears the position, which refers to that query's text.
func (c *exportCall) wrapQueryError(err error) error {
	wrapped := sqlerr.From(err).WithWhere("the query given to %s", c.name)
	wrapped.Position = 0
	return wrapped
}
