package coerce

import (
	"cmp"
	"strconv"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function/identifier"
	"github.com/gsqld/gsqld/internal/calendar"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

// BindLiteral returns the constant that l denotes, or an Untyped for a quoted literal or NULL.
func (c *Coercer) BindLiteral(l *sql.Literal) expr.Expr {
	if l.Kind == column.Numeric {
		if n, err := strconv.ParseInt(l.Text, 10, 64); err == nil && n == int64(int32(n)) {
			return fold.Int4(int32(n))
		} else if err == nil {
			return fold.Int8(n)
		}
	}
	u := &fold.Untyped{Value: column.Value{Str: l.Text, Null: l.Null}, Pos: l.Position()}
	switch l.Kind {
	case column.Unknown:
		return u
	case column.Numeric:
		return c.bindNumber(u)
	default:
		return c.parseAs(u, l.Kind.Type())
	}
}

// parseAs gives u the type t. Of t's modifiers it applies only a numeric's precision, so that digits
// which are rounded away need not fit.
func (c *Coercer) parseAs(u *fold.Untyped, t column.Type) expr.Expr {
	if u.Param > 0 {
		inferred := &c.Params.Types[u.Param-1]
		if inferred.ID != column.Unknown && inferred.ID != t.ID {
			panic(binderr.At(u.Pos, sqlerr.AmbiguousParameter, "inconsistent types deduced for parameter $%d", u.Param).
				WithDetail("%s versus %s", inferred.ID, t.ID))
		}
		*inferred = t.ID.Type()
	}
	if u.Value.Null {
		return fold.NullOf(t.ID)
	}
	var value column.Value
	var err error
	input := c.resolveRelativeTime(u.Value.Str, t.ID, u.Pos)
	if t.Precision > 0 {
		value, err = pgcodec.Parse(t, input, c.getLiteralZone(t))
	} else {
		value, err = pgcodec.ParseLiteral(t.ID, input, c.getLiteralZone(t))
	}
	binderr.Check(err, u.Pos)
	return c.resolveAliases(value, u.Pos)
}

// resolveAliases returns value as a constant, with the names in OID aliases such as regclass looked up.
func (c *Coercer) resolveAliases(value column.Value, pos int) expr.Expr {
	value, err := identifier.ResolveAlias(c.Env, value)
	binderr.Check(err, pos)
	return fold.Const(value)
}

// UseStoredZone makes literals parse in zone, the time zone of a stored definition, until restore is
// called. The definition then has the same meaning in every session.
func (c *Coercer) UseStoredZone(zone string) (restore func()) {
	outer := c.storedZone
	c.storedZone = cmp.Or(zone, time.UTC.String())
	return func() { c.storedZone = outer }
}

// getLiteralZone returns the time zone in which to parse a literal of type t.
func (c *Coercer) getLiteralZone(t column.Type) *time.Location {
	if c.storedZone == "" || t.ID.Element() != column.TimestampTZ {
		return c.Env.Zone
	}
	zone, err := calendar.LoadZone(c.storedZone)
	binderr.Check(err, 0)
	return zone
}
