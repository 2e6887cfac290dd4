package mysql

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
	mysqltype "github.com/pingcap/tidb/pkg/parser/mysql"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/sql"
)

// Parts of the templates below.
const (
	secondCount = "CASE WHEN whole($2) < 0 THEN 0 ELSE whole($2) END"
	thirdCount  = "CASE WHEN whole($3) < 0 THEN 0 ELSE whole($3) END"
	// A negative position counts from the end, and 0 is outside the string.
	substringTail = `CASE WHEN whole($2) > 0 THEN substr(text($1), whole($2))
		ELSE right(text($1), CASE WHEN -whole($2) > length(text($1)) THEN 0 ELSE -whole($2) END) END`
	padded    = "CASE WHEN text($3) = '' AND whole($2) > length(text($1)) THEN '' WHEN whole($2) >= 0 THEN %s(text($1), whole($2), text($3)) END"
	logarithm = "%s(nullif(greatest(double($%d), 0), 0))"
)

// templates are the functions that need no code, by name and number of arguments.
var templates = map[string]string{
	"isnull/1": "displayed($1) IS NULL",
	"nullif/2": "nullif(displayed($1), displayed($2))",

	"abs/1": "abs(number($1))", "sign/1": "sign(number($1))::int", "mod/2": "number($1) % nullif(number($2), 0)",
	"pow/2": "power(double($1), double($2))", "exp/1": "exp(double($1))", "pi/0": "pi()",
	"sqrt/1": "CASE WHEN double($1) >= 0 THEN sqrt(double($1)) END",
	"ln/1":   fmt.Sprintf(logarithm, "ln", 1), "log/1": fmt.Sprintf(logarithm, "ln", 1), "log10/1": fmt.Sprintf(logarithm, "log10", 1),
	"log2/1": fmt.Sprintf(logarithm, "ln", 1) + " / ln(2::float8)",
	"log/2":  fmt.Sprintf(logarithm+" / nullif("+logarithm+", 0)", "ln", 2, "ln", 1),
	"sin/1":  "sin(double($1))", "cos/1": "cos(double($1))", "tan/1": "tan(double($1))",
	"asin/1": "CASE WHEN abs(double($1)) <= 1 THEN asin(double($1)) END",
	"acos/1": "CASE WHEN abs(double($1)) <= 1 THEN acos(double($1)) END",
	"atan/1": "atan(double($1))", "atan/2": "atan2(double($1), double($2))", "atan2/2": "atan2(double($1), double($2))",
	"degrees/1": "degrees(double($1))", "radians/1": "radians(double($1))",

	"length/1": "octet_length(text($1))", "char_length/1": "length(text($1))", "bit_length/1": "bit_length(text($1))",
	"lower/1": "lower(text($1))", "upper/1": "upper(text($1))", "reverse/1": "reverse(text($1))", "md5/1": "md5(text($1))",
	"ltrim/1": "ltrim(text($1))", "rtrim/1": "rtrim(text($1))", "trim/1": "btrim(text($1))",
	"left/2": "left(text($1), " + secondCount + ")", "right/2": "right(text($1), " + secondCount + ")",
	"substring/2": substringTail, "substring/3": "left(" + substringTail + ", " + thirdCount + ")",
	"lpad/3": fmt.Sprintf(padded, "lpad"), "rpad/3": fmt.Sprintf(padded, "rpad"),
	"repeat/2": "repeat(text($1), whole($2))", "space/1": "repeat(' ', whole($1))",
	"replace/3": "replace(text($1), text($2), text($3))",
	"locate/2":  "strpos(text($2), text($1))", "instr/2": "strpos(text($1), text($2))",
	// MySQL counts the position of an empty string in bytes.
	"locate/3": `CASE WHEN whole($3) >= 1 AND whole($3) <= length(text($2)) + 1
		THEN CASE WHEN text($1) = '' THEN octet_length(left(text($2), whole($3) - 1)) + 1
			ELSE strpos(substr(text($2), whole($3)), text($1)) + (whole($3) - 1) * sign(strpos(substr(text($2), whole($3)), text($1)))::int END
		WHEN text($1) || text($2) IS NOT NULL THEN 0 * whole($3) END`,
	"find_in_set/2": `CASE WHEN text($1) || text($2) IS NOT NULL
		THEN coalesce(array_position(string_to_array(text($2), ','), text($1)), 0) END`,
	"strcmp/2": "(text($1) > text($2))::int - (text($1) < text($2))::int",

	"database/0": "current_schema()", "version/0": "version()",
}

var synonyms = map[string]string{
	"power": "pow", "ceiling": "ceil", "octet_length": "length", "character_length": "char_length", "lcase": "lower", "ucase": "upper",
	"substr": "substring", "mid": "substring", "position": "locate", "schema": "database", "ifnull": "coalesce",
	"adddate": "date_add", "subdate": "date_sub", "dayofmonth": "day", "current_date": "curdate", "current_time": "curtime",
	"current_timestamp": "now", "localtime": "now", "localtimestamp": "now",
}

var roundings = map[string]sql.MySQLRule{
	"round/1": sql.MySQLRound, "round/2": sql.MySQLRound, "truncate/2": sql.MySQLTruncate, "floor/1": sql.MySQLFloor, "ceil/1": sql.MySQLCeil,
}

func (t *translator) function(n *ast.FuncCallExpr) sql.Expr {
	name, args, pos := n.FnName.L, n.Args, t.at(n)
	if synonym, ok := synonyms[name]; ok {
		name = synonym
	}
	rejectIf(n.Schema.L != "", n, "a stored function")
	switch signature := fmt.Sprint(name, "/", len(args)); {
	case templates[signature] != "":
		return t.expandTemplate(n, templates[signature], args...)
	case roundings[signature] != "":
		return newRuleCall(pos, roundings[signature], append([]sql.Expr{t.number(args[0])}, mapSlice(args[1:], t.integer)...)...)
	case signature == "if/3":
		results := t.branchResults(args[1:]...)
		return &sql.Case{Pos: pos, Whens: []sql.When{{Condition: t.condition(args[0]), Result: results[0]}}, Else: results[1]}
	case signature == "rand/0":
		t.randCallCount++
		return call(pos, "random")
	case signature == "regexp_like/2":
		return t.regexpMatch(args[0], args[1])
	case signature == "substring_index/3":
		return t.substringIndex(n)
	case signature == "trim/2", signature == "trim/3":
		return t.trim(n)
	case len(args) > 0 && slices.Contains([]string{"coalesce", "concat", "concat_ws", "greatest", "least", "field", "grouping"}, name):
		return t.variadic(n, name)
	default:
		return t.dateFunction(n, signature)
	}
}

func (t *translator) variadic(n *ast.FuncCallExpr, name string) sql.Expr {
	pos, randCallCount := t.at(n), t.randCallCount
	switch name {
	case "coalesce":
		return call(pos, name, t.branchResults(n.Args...)...)
	case "concat":
		return concatenate(pos, mapSlice(n.Args, t.text))
	case "concat_ws":
		return call(pos, name, mapSlice(n.Args, t.text)...)
	case "grouping":
		return call(pos, name, mapSlice(n.Args, t.key)...)
	case "field":
		found := &sql.Case{Pos: pos, Arg: t.comparisonOperand(n.Args[0], n.Args[1:]...), Else: number(pos, "0")}
		rejectIf(len(n.Args) == 1, n, "FIELD of one argument")
		for i, arg := range n.Args[1:] {
			found.Whens = append(found.Whens, sql.When{Condition: t.comparisonOperand(arg, n.Args[0]), Result: number(pos, fmt.Sprint(i+1))})
		}
		return found
	default: // GREATEST and LEAST, which are NULL if any argument is.
		complete := &sql.Is{Pos: pos, Arg: &sql.Row{Pos: pos, Fields: mapSlice(n.Args, t.value)}, Predicate: sql.IsNull, Negated: true}
		rejectIf(t.randCallCount > randCallCount, n, "RAND() in this place")
		return &sql.Case{Pos: pos, Whens: []sql.When{{Condition: complete, Result: call(pos, name, t.branchResults(n.Args...)...)}}}
	}
}

// concatenate joins texts with a balanced tree of ||, so the result is NULL if any of them is.
func concatenate(pos sql.Pos, texts []sql.Expr) sql.Expr {
	if len(texts) == 1 {
		return texts[0]
	}
	return &sql.Operator{Pos: pos, Symbol: "||", Left: concatenate(pos, texts[:len(texts)/2]), Right: concatenate(pos, texts[len(texts)/2:])}
}

// trim removes repeats of a whole string, which is PostgreSQL's set of characters only if it has one.
func (t *translator) trim(n *ast.FuncCallExpr) sql.Expr {
	name := "btrim"
	if len(n.Args) == 3 {
		side, ok := n.Args[2].(*ast.TrimDirectionExpr)
		rejectIf(!ok, n, "TRIM of three arguments")
		name = cmp.Or(map[ast.TrimDirectionType]string{ast.TrimLeading: "ltrim", ast.TrimTrailing: "rtrim"}[side.Direction], name)
	}
	removed, _ := stringLiteral(n.Args[1])
	rejectIf(len([]rune(removed)) != 1, n, "TRIM of anything but one literal character")
	return call(t.at(n), name, t.text(n.Args[0]), t.text(n.Args[1]))
}

// substringIndex adds up the lengths of the fields that it keeps.
func (t *translator) substringIndex(n *ast.FuncCallExpr) sql.Expr {
	delimiter, _ := stringLiteral(n.Args[1])
	count, _ := integerLiteral(n.Args[2])
	rejectIf(delimiter == "" || count == 0 || max(count, -count) > 8, n, "SUBSTRING_INDEX without a literal delimiter and a literal count of up to 8")
	side, step := "left", int64(1)
	if count < 0 {
		side, step = "right", -1
		// Counted from the end, a delimiter that can overlap itself is found elsewhere.
		rejectIf(strings.Contains((delimiter + delimiter)[1:2*len(delimiter)-1], delimiter), n, "SUBSTRING_INDEX from the end by this delimiter")
	}
	if count == step {
		return t.expandTemplate(n, fmt.Sprintf("split_part(text($1), text($2), %d)", count), n.Args...)
	}
	length := fmt.Sprintf("%d * length(text($2))", step*count-1)
	for field := step; field != count+step; field += step {
		length += fmt.Sprintf(" + length(split_part(text($1), text($2), %d))", field)
	}
	return t.expandTemplate(n, side+"(text($1), "+length+")", n.Args...)
}

func (t *translator) cast(n *ast.FuncCastExpr) sql.Expr {
	length, decimals := n.Tp.GetFlen(), max(n.Tp.GetDecimal(), 0)
	rejectIf(n.Tp.IsArray(), n, "a cast to an array")
	switch kind := n.Tp.GetType(); {
	case kind == mysqltype.TypeLonglong && mysqltype.HasUnsignedFlag(n.Tp.GetFlag()):
		return t.expandTemplate(n, unsigned("displayed($1)::bigint"), n.Expr)
	case kind == mysqltype.TypeLonglong:
		return cast(t.value(n.Expr), column.Int8)
	case kind == mysqltype.TypeDouble:
		return cast(t.value(n.Expr), column.Float8)
	case kind == mysqltype.TypeNewDecimal && length <= column.MaxDigits && decimals <= max(length, 0):
		if length <= 0 {
			length = 10
		}
		return &sql.Cast{Pos: t.at(n), Arg: t.value(n.Expr), Type: column.NumericType(length, decimals)}
	case kind == mysqltype.TypeDate:
		return cast(t.temporal(n.Expr), column.Date)
	case kind == mysqltype.TypeDatetime && decimals <= 6:
		return t.expandTemplate(n, fmt.Sprintf("temporal($1)::timestamp(%d)", decimals), n.Expr)
	case kind == mysqltype.TypeVarString && isUTF8(n.Tp.GetCharset()) && length < 0:
		return t.text(n.Expr)
	case kind == mysqltype.TypeVarString && isUTF8(n.Tp.GetCharset()):
		return call(t.at(n), "left", t.text(n.Expr), number(t.at(n), fmt.Sprint(length)))
	default:
		panic(newUnsupportedError(n, "a cast to this type"))
	}
}
