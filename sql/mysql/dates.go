package mysql

import (
	"fmt"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/sql"
)

const (
	// weekStartTemplate starts the week of a day, as WEEK counts by default.
	weekStartTemplate = "(day($1) - extract(dow FROM day($1))::int)"
	localTime         = "CASE WHEN number($1) >= 0 THEN to_timestamp(double($1))::timestamp END"
)

var dateTemplates = map[string]string{
	"now/0": "date_trunc('second', localtimestamp)", "curdate/0": "current_date", "curtime/0": "date_trunc('second', localtimestamp)::time",
	"utc_timestamp/0": "date_trunc('second', now() AT TIME ZONE 'UTC')", "utc_date/0": "(now() AT TIME ZONE 'UTC')::date",
	"date/1": "day($1)", "time/1": "clock($1)::time", "timestamp/1": "temporal($1)::timestamp",
	"dateliteral/1": "day($1)", "timeliteral/1": "text($1)::time", "timestampliteral/1": "temporal($1)::timestamp",

	"year/1": "extract(year FROM day($1))::int", "quarter/1": "extract(quarter FROM day($1))::int",
	"month/1": "extract(month FROM day($1))::int", "day/1": "extract(day FROM day($1))::int",
	"hour/1": "extract(hour FROM clock($1))::int", "minute/1": "extract(minute FROM clock($1))::int",
	"second/1": "extract(microseconds FROM clock($1))::int / 1000000", "microsecond/1": "extract(microseconds FROM clock($1))::int % 1000000",
	"dayofweek/1": "extract(dow FROM day($1))::int + 1", "weekday/1": "extract(isodow FROM day($1))::int - 1",
	"dayofyear/1": "extract(doy FROM day($1))::int", "weekofyear/1": "extract(week FROM day($1))::int",
	"week/1":       "(extract(doy FROM day($1))::int + 6 - extract(dow FROM day($1))::int) / 7",
	"yearweek/1":   "extract(year FROM " + weekStartTemplate + ")::int * 100 + (extract(doy FROM " + weekStartTemplate + ")::int + 6) / 7",
	"monday week":  "(extract(doy FROM day($1))::int + 10 - extract(isodow FROM day($1))::int) / 7",
	"iso yearweek": "extract(isoyear FROM day($1))::int * 100 + extract(week FROM day($1))::int",
	"year_month/1": "extract(year FROM day($1))::int * 100 + extract(month FROM day($1))::int",
	"dayname/1":    "to_char(day($1)::timestamp, 'FMDay')", "monthname/1": "to_char(day($1)::timestamp, 'FMMonth')",

	"last_day/1": "(date_trunc('month', day($1)::timestamp) + interval '1 month -1 day')::date",
	"datediff/2": "day($1) - day($2)", "to_days/1": "day($1) - date '0001-01-01' + 366",
	"time_to_sec/1":    "floor(extract(epoch FROM clock($1)::time))::bigint",
	"unix_timestamp/0": "floor(extract(epoch FROM now()))::bigint",
	"from_unixtime/1":  localTime,
}

// Lengths of the units of an INTERVAL.
var (
	unitMonths = map[ast.TimeUnitType]int64{ast.TimeUnitYear: 12, ast.TimeUnitQuarter: 3, ast.TimeUnitMonth: 1}
	unitMicros = map[ast.TimeUnitType]int64{
		ast.TimeUnitWeek: 7 * column.MicrosPerDay, ast.TimeUnitDay: column.MicrosPerDay, ast.TimeUnitHour: 3600e6, ast.TimeUnitMinute: 60e6,
		ast.TimeUnitSecond: 1e6, ast.TimeUnitMicrosecond: 1,
	}
)

func unitOf(node ast.ExprNode) ast.TimeUnitType {
	unit, ok := node.(*ast.TimeUnitExpr)
	rejectIf(!ok, node, "an expression in the place of a unit")
	return unit.Unit
}

func (t *translator) dateFunction(n *ast.FuncCallExpr, signature string) sql.Expr {
	signature = strings.TrimPrefix(signature, "'tidb`.(") // which marks DATE '…' and its like
	args, pos := n.Args, t.at(n)
	switch signature {
	case "date_add/3":
		return t.addInterval(n, args[0], "", args[1], unitOf(args[2]))
	case "date_sub/3":
		return t.addInterval(n, args[0], "-", args[1], unitOf(args[2]))
	case "timestampadd/3":
		return t.addInterval(n, args[2], "", args[1], unitOf(args[0]))
	case "timestampdiff/3":
		return t.expandTemplate(n, getTimestampDiffTemplate(unitOf(args[0])), args...)
	case "extract/2":
		signature, args = strings.ToLower(unitOf(args[0]).String())+"/1", args[1:]
	case "date_format/2":
		return call(pos, "to_char", cast(t.temporal(args[0]), column.Timestamp), quoted(pos, convertDateFormat(args[1])))
	case "str_to_date/2":
		return t.strToDate(n)
	case "from_unixtime/2":
		return call(pos, "to_char", t.expandTemplate(n, localTime, args[0]), quoted(pos, convertDateFormat(args[1])))
	case "unix_timestamp/1":
		instant := "displayed($1)::timestamptz" // By way of its local time, an instant would lose which of two like hours it is in.
		if _, isString := stringLiteral(args[0]); isString {
			instant = "temporal($1)::timestamptz"
		}
		return t.expandTemplate(n, fmt.Sprintf("trim_scale(CASE WHEN %s < to_timestamp(1) THEN 0 ELSE extract(epoch FROM %[1]s) END)", instant), args...)
	case "week/2":
		if mode, isInteger := integerLiteral(args[1]); isInteger {
			signature = map[int64]string{0: "week/1", 1: "monday week", 3: "weekofyear/1"}[mode]
		}
	case "yearweek/2":
		if mode, isInteger := integerLiteral(args[1]); isInteger {
			signature = map[int64]string{0: "yearweek/1", 1: "iso yearweek", 3: "iso yearweek"}[mode]
		}
	}
	rejectIf(dateTemplates[signature] == "", n, fmt.Sprintf("this call of %s", strings.ToUpper(n.FnName.O)))
	return t.expandTemplate(n, dateTemplates[signature], args...)
}

// interval is INTERVAL count unit, perhaps negated. Only seconds may have a fraction.
func (t *translator) interval(sign string, count ast.ExprNode, unit ast.TimeUnitType) sql.Expr {
	template := fmt.Sprintf("%swhole($1) * interval '1 %s'", sign, unit)
	switch {
	case unit == ast.TimeUnitSecond:
		template = sign + "double($1) * interval '1 second'"
	case unitMonths[unit] > 0:
		template = fmt.Sprintf("%swhole($1) * interval '%d months'", sign, unitMonths[unit])
	default:
		rejectIf(unitMicros[unit] == 0, count, "the unit "+unit.String())
	}
	return t.expandTemplate(count, template, count)
}

func (t *translator) addInterval(n, operand ast.ExprNode, sign string, count ast.ExprNode, unit ast.TimeUnitType) sql.Expr {
	name := sql.MySQLAddTime
	if unitMicros[unit]%column.MicrosPerDay == 0 {
		name = sql.MySQLAddDays
	}
	return newRuleCall(t.at(n), name, t.temporal(operand), t.interval(sign, count, unit))
}

// getTimestampDiffTemplate is the template for the whole units from the second argument to the third.
func getTimestampDiffTemplate(unit ast.TimeUnitType) string {
	const from, to = "temporal($2)::timestamp", "temporal($3)::timestamp"
	if months := unitMonths[unit]; months > 0 {
		return fmt.Sprintf("(extract(year FROM age(%s, %s)) * 12 + extract(month FROM age(%[1]s, %[2]s)))::bigint / %[3]d", to, from, months)
	}
	return fmt.Sprintf("((extract(epoch FROM %s) - extract(epoch FROM %s)) * 1000000)::bigint / %d", to, from, unitMicros[unit])
}

// formatSpecifiers are those of DATE_FORMAT, as to_char writes them. An empty one has no such keyword.
var formatSpecifiers = map[rune]string{
	'Y': "YYYY", 'y': "YY", 'x': "IYYY", 'v': "IW", 'j': "DDD", 'M': "FMMonth", 'b': "Mon", 'm': "MM", 'c': "FMMM",
	'W': "FMDay", 'a': "Dy", 'D': "FMDDth", 'd': "DD", 'e': "FMDD", 'H': "HH24", 'k': "FMHH24", 'h': "HH12", 'I': "HH12", 'l': "FMHH12",
	'i': "MI", 'S': "SS", 's': "SS", 'f': "US", 'p': "AM", 'r': "HH12:MI:SS AM", 'T': "HH24:MI:SS",
	'U': "", 'u': "", 'V': "", 'X': "", 'w': "",
}

// convertDateFormat converts a DATE_FORMAT string to a to_char template. It quotes all literal text, which
// also separates adjacent keywords.
func convertDateFormat(node ast.ExprNode) string {
	format, isString := stringLiteral(node)
	rejectIf(!isString || format == "" || pgcodec.CheckEncoding(format) != nil, node, "a date's format that is not a literal")
	out, specified := []rune{'"'}, false
	for i, c := range format {
		keyword, known := formatSpecifiers[c]
		switch {
		case specified && known:
			rejectIf(keyword == "", node, "the specifier %"+string(c))
			out = append(out, []rune(`"`+keyword+`"`)...)
		case !specified && c == '%' && i+1 < len(format):
			specified = true
			continue
		default:
			out = append(out, '\\', c)
		}
		specified = false
	}
	return string(out) + `"`
}
