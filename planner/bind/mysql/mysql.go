// Package mysql applies the rules of the MySQL dialect that depend on types. The translator in package sql
// does not know types, so it emits each rule as a call whose name starts with sql.MySQLRulePrefix.
package mysql

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/bind/coerce"
	"github.com/gsqld/gsqld/planner/bind/fold"
	"github.com/gsqld/gsqld/planner/bind/special"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/sql"
)

// ArgumentBinder binds the arguments of a rule.
type ArgumentBinder struct {
	// Bind binds an expression in the rule's clause.
	Bind func(sql.Expr) expr.Expr
	// HasColumn reports whether a reference names a column of the clause's own query.
	HasColumn func(*sql.ColumnRef) bool
}

// ApplyRule binds the call of a rule. It returns nil if call names no rule.
func ApplyRule(b *build.ExprBuilder, call *sql.Call, args ArgumentBinder) expr.Expr {
	defer rewriteTypeError()
	rule, pos := sql.MySQLRule(call.Name), call.Position()
	if len(call.Args) == 0 {
		return nil
	}
	if ref, ok := call.Args[0].(*sql.ColumnRef); ok && rule == sql.MySQLColumnOr && len(call.Args) == 2 && !args.HasColumn(ref) {
		return args.Bind(call.Args[1])
	}
	first := b.Types.ApplyInferredType(args.Bind(call.Args[0]))
	switch rule {
	case sql.MySQLColumnOr:
		return first
	case sql.MySQLCompareWithLiterals:
		return promoteForLiterals(b, pos, first, call.Args[1:])
	case sql.MySQLCompareWithTemporal:
		hasDate := func(e expr.Expr) bool { return isTemporal(e.Type().ID) && e.Type().ID != column.Time }
		if slices.ContainsFunc(sliceutil.Map(call.Args[1:], args.Bind), hasDate) {
			return b.Cast(first, column.Timestamp)
		}
		return first
	case sql.MySQLRound, sql.MySQLTruncate, sql.MySQLFloor, sql.MySQLCeil:
		name := strings.TrimPrefix(call.Name, sql.MySQLRulePrefix)
		return applyRounding(b, pos, name, b.Types.DefaultTo(first, column.Numeric), sliceutil.Map(call.Args[1:], args.Bind))
	}
	if len(call.Args) == 1 {
		return applyUnaryRule(b, pos, rule, first)
	}
	return applyBinaryRule(b, pos, rule, first, args.Bind(call.Args[1]))
}

// rewriteTypeError, when deferred, turns a type error into 0A000, since MySQL would have converted the operand.
func rewriteTypeError() {
	cause := recover()
	mismatches := []sqlerr.Code{
		sqlerr.UndefinedFunction, sqlerr.AmbiguousFunction, sqlerr.DatatypeMismatch, sqlerr.CannotCoerce, sqlerr.InvalidTextRepresentation,
		sqlerr.InvalidColumnReference,
	}
	if err, ok := cause.(*sqlerr.Error); ok && slices.Contains(mismatches, err.Code) {
		cause = sqlerr.New(sqlerr.FeatureNotSupported, "this use of types is not supported in the MySQL dialect: %s", err.Message).
			At(err.Position).WithHint("Convert the operand with CAST.")
	}
	if cause != nil {
		panic(cause)
	}
}

func isTemporal(k column.TypeID) bool {
	return k == column.Date || k == column.Time || k == column.Timestamp || k == column.TimestampTZ
}

// applyUnaryRule converts e as rule requires.
func applyUnaryRule(b *build.ExprBuilder, pos int, rule sql.MySQLRule, e expr.Expr) expr.Expr {
	k := e.Type().ID
	if k == column.Bool && rule != sql.MySQLTruth {
		e, k = b.Cast(e, column.Int4), column.Int4
	}
	if k == column.TimestampTZ && rule != sql.MySQLValue && rule != sql.MySQLWiden {
		e = b.Cast(e, column.Timestamp)
	}
	isUntyped, isText := k == column.Unknown, k.IsText() || k == column.Unknown
	switch {
	case rule == sql.MySQLWiden && k.IsInteger():
		return b.Cast(e, column.Int8)
	case rule == sql.MySQLWiden && k.IsText(), rule == sql.MySQLValue && k == column.Char,
		rule == sql.MySQLText && (isText || k.IsInteger() || k == column.Numeric || isTemporal(k) || k == column.UUID):
		return b.Cast(e, column.Text)
	case rule == sql.MySQLTruth && coerce.IsNumeric(k):
		return b.Funcs.Apply("<>", pos, e, fold.Int4(0))
	case rule == sql.MySQLTruth && (isUntyped || k == column.Bool):
		return b.Cast(e, column.Bool)
	case rule == sql.MySQLNumber && (k.IsInteger() || isUntyped && fold.IsNullLiteral(e)):
		return b.Cast(e, column.Int8)
	case rule == sql.MySQLNumber && k.Physical() == column.PhysicalFloat64:
		return b.Cast(e, column.Float8)
	case rule == sql.MySQLTemporal && isText, rule == sql.MySQLDateAsTimestamp && k == column.Date:
		return b.Cast(e, column.Timestamp)
	case rule == sql.MySQLValue, rule == sql.MySQLWiden, rule == sql.MySQLNumber && (isUntyped || k == column.Numeric),
		(rule == sql.MySQLTemporal || rule == sql.MySQLDateAsTimestamp) && isTemporal(k):
		return e
	default:
		panic(binderr.At(pos, sqlerr.DatatypeMismatch, "%s as %s", k, strings.TrimPrefix(string(rule), sql.MySQLRulePrefix)))
	}
}

// scaleIncrement is MySQL's div_precision_increment, and maxScale the largest scale of its decimals.
const (
	scaleIncrement = 4
	maxScale       = 30
)

// applyBinaryRule applies a rule of date arithmetic or division. It returns nil for any other rule.
func applyBinaryRule(b *build.ExprBuilder, pos int, rule sql.MySQLRule, left, right expr.Expr) expr.Expr {
	switch rule {
	case sql.MySQLAddDays, sql.MySQLAddTime:
		if left.Type().ID == column.Time {
			panic(binderr.At(pos, sqlerr.DatatypeMismatch, "a time plus an interval, which does not wrap at midnight"))
		}
		sum := b.Funcs.Apply("+", pos, left, right)
		if rule == sql.MySQLAddDays && left.Type().ID == column.Date {
			return b.Cast(sum, column.Date)
		}
		return sum
	case sql.MySQLRoundForDisplay:
		if model := right.Type(); left.Type().ID == column.Numeric && model.ID == column.Numeric && !model.Trimmed {
			return b.Funcs.Apply("round", pos, left, fold.Int4(int32(model.Scale)))
		}
		return left
	}
	left, right = b.Types.DefaultTo(left, column.Numeric), b.Types.DefaultTo(right, column.Numeric)
	divisor, inexact := special.NullIf(b, pos, right, fold.Int4(0)), left.Type().ID == column.Float8 || right.Type().ID == column.Float8
	switch {
	case rule == sql.MySQLDiv && left.Type().ID.IsInteger() && right.Type().ID.IsInteger(),
		(rule == sql.MySQLQuotient || rule == sql.MySQLQuotientModel) && inexact:
		return b.Funcs.Apply("/", pos, left, divisor)
	case rule == sql.MySQLDiv:
		return b.Cast(b.Funcs.Apply("div", pos, b.Cast(left, column.Numeric), b.Cast(divisor, column.Numeric)), column.Int8)
	case rule == sql.MySQLQuotientModel && !left.Type().Trimmed:
		return expr.Null(column.NumericType(0, min(int(left.Type().Scale)+scaleIncrement, maxScale)))
	case rule == sql.MySQLQuotientModel:
		return left
	case rule == sql.MySQLQuotient:
		return b.Funcs.Apply("/", pos, b.Cast(left, column.Numeric), divisor)
	default:
		return nil
	}
}

// applyRounding applies the rounding function name. It preserves the type of e, and never increases its scale.
func applyRounding(b *build.ExprBuilder, pos int, name string, e expr.Expr, digits []expr.Expr) expr.Expr {
	switch {
	case len(digits) == 0 && e.Type().ID.IsInteger():
		return e
	case len(digits) == 0:
		return b.Funcs.Apply(name, pos, e)
	case e.Type().ID == column.Float8:
		// A double that is too large to scale has no decimals to lose.
		factor := b.Funcs.Apply("power", pos, b.Cast(fold.Int4(10), column.Float8), digits[0])
		return b.Share([]expr.Expr{e, factor}, func(shared []expr.Expr) expr.Expr {
			e, unit := shared[0], shared[1]
			small := b.Funcs.Apply("<", pos, b.Funcs.Apply("abs", pos, e), b.Funcs.Apply("/", pos, fold.Int8(1<<62), unit))
			rounded := b.Funcs.Apply("/", pos, b.Funcs.Apply(name, pos, b.Funcs.Apply("*", pos, e, unit)), unit)
			return fold.If(fold.Or(small, fold.IsNull(unit)), rounded, e)
		})
	}
	if c, ok := digits[0].(*expr.Const); ok && !c.Value.Null {
		digits[0] = fold.Int4(int32(min(c.Value.Int, int64(e.Type().Scale))))
	}
	rounded := b.Funcs.Apply(name, pos, e, digits[0])
	if e.Type().ID.IsInteger() {
		return b.Cast(rounded, column.Int8)
	}
	return rounded
}

var datePattern = regexp.MustCompile(`^\d{4}[-/]\d\d?[-/]\d\d?([ T][\d:.]*)?$`)

// promoteForLiterals casts a date e to timestamp if it is compared with a literal that has a time of day, which
// PostgreSQL would drop. It rejects date literals that MySQL and PostgreSQL parse differently.
func promoteForLiterals(b *build.ExprBuilder, pos int, e expr.Expr, literals []sql.Expr) expr.Expr {
	for _, other := range literals {
		literal, ok := other.(*sql.Literal)
		if !ok || !isTemporal(e.Type().ID) || e.Type().ID == column.Time {
			break
		}
		parts := datePattern.FindStringSubmatch(literal.Text)
		if parts == nil {
			panic(binderr.At(pos, sqlerr.DatatypeMismatch, "%s beside a string that is not YYYY-MM-DD", e.Type().ID))
		}
		if parts[1] != "" && e.Type().ID == column.Date {
			e = b.Cast(e, column.Timestamp)
		}
	}
	return e
}
