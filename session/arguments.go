package session

import (
	"context"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/function/builtin"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/sql"
)

// Argument is a parameter's value in PostgreSQL's text or binary format. Data is nil for NULL.
type Argument struct {
	Data   []byte
	Binary bool
}

// decode does not retain Data. A numeric keeps the scale that it is sent with, as a literal does.
func (a Argument) decode(t column.Type, zone *time.Location) (column.Value, error) {
	switch {
	case a.Data == nil:
		return column.Null(t), nil
	case a.Binary:
		return pgcodec.ParseBinaryLiteral(t.ID, a.Data)
	}
	text := string(a.Data)
	if err := pgcodec.CheckEncoding(text); err != nil {
		return column.Value{}, err
	}
	return pgcodec.ParseLiteral(t.ID, text, zone)
}

// decodeArguments decodes the arguments of a Bind message.
func decodeArguments(types []column.Type, args []Argument, zone *time.Location) ([]column.Value, error) {
	if len(args) != len(types) {
		return nil, sqlerr.New(sqlerr.ProtocolViolation, "bind message supplies %d parameters, but prepared statement requires %d",
			len(args), len(types))
	}
	values := make([]column.Value, len(args))
	for i, arg := range args {
		var err error
		if values[i], err = arg.decode(types[i], zone); err != nil {
			return nil, sqlerr.From(err).WithWhere("parameter $%d", i+1)
		}
	}
	return values, nil
}

// evaluateArguments evaluates the arguments of an EXECUTE, and casts them to types. outer has the values of any
// parameters in those arguments.
func evaluateArguments(ctx context.Context, scopes *scopeFactory, tree *sql.Execute, types []column.Type, outer []column.Value) ([]column.Value, error) {
	if len(types) == 0 {
		return nil, nil
	}
	if len(tree.Args) != len(types) {
		return nil, sqlerr.New(sqlerr.SyntaxError, `wrong number of parameters for prepared statement "%s"`, tree.Name).
			WithDetail("Expected %d parameters but got %d.", len(types), len(tree.Args))
	}
	list := &sql.Select{}
	for i, arg := range tree.Args {
		if literal, ok := arg.(*sql.Literal); ok && literal.Kind == column.Unknown {
			arg = &sql.Cast{Pos: literal.Pos, Arg: arg, Type: types[i]}
		}
		list.Targets = append(list.Targets, sql.Target{Expr: arg})
	}
	sc, q, err := scopes.planQuery(&sql.Query{Body: list}, outer)
	if err != nil {
		return nil, err
	}
	var values []column.Value
	err = q.Run(ctx, func(batch *column.Batch) error {
		for row := range batch.Rows {
			for _, vector := range batch.CloneStrings().Columns {
				values = append(values, vector.Value(row))
			}
		}
		return nil
	})
	if err == nil && len(values) != len(types) {
		err = sqlerr.Unsupported("a set as a parameter of EXECUTE")
	}
	for i := 0; i < len(values) && err == nil; i++ {
		values[i], err = castArgument(sc.planner.Env.Functions, i+1, values[i], types[i])
	}
	return values, err
}

func castArgument(env *function.Env, number int, value column.Value, to column.Type) (column.Value, error) {
	if value.Type.ID == to.ID {
		return value, nil
	}
	cast, err := builtin.Cast(env, value.Type, builtin.CastTarget(value.Type, to), function.Assignment)
	if err != nil {
		return value, sqlerr.New(sqlerr.DatatypeMismatch, "parameter $%d of type %s cannot be coerced to the expected type %s", number, value.Type.ID, to.ID)
	}
	return cast.Call(value)
}
