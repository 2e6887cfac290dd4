package mysql

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/sql"
)

// dateFields maps each specifier of STR_TO_DATE to its index in a timestamp, from year to second, and its
// regular expression.
var dateFields = map[byte]struct {
	index   int
	pattern string
}{
	'Y': {0, `[0-9]{4}`}, 'm': {1, twoDigits}, 'c': {1, twoDigits}, 'b': {1, `[A-Za-z]{3}`}, 'd': {2, twoDigits}, 'e': {2, twoDigits},
	'H': {3, `[01]?[0-9]|2[0-3]`}, 'k': {3, `[01]?[0-9]|2[0-3]`}, 'i': {4, belowSixty}, 's': {5, belowSixty}, 'S': {5, belowSixty},
}

const twoDigits, belowSixty = `[0-9]?[0-9]`, `[0-5]?[0-9]`

// strToDate puts a string's fields in the order of a timestamp. MySQL gives NULL for some strings that
// do not fit the format and a part of others, so here all of those fail.
func (t *translator) strToDate(n *ast.FuncCallExpr) sql.Expr {
	format, _ := stringLiteral(n.Args[1])
	rejectIf(pgcodec.CheckEncoding(format) != nil, n, "this format")
	format = strings.ReplaceAll(format, "%T", "%H:%i:%s")
	pattern, groups, count := "^", [6]string{}, 0
	for format != "" {
		literal, rest, specified := strings.Cut(format, "%")
		if pattern += regexp.QuoteMeta(literal); !specified {
			break
		}
		field, known := dateFields[(rest + " ")[0]]
		rejectIf(!known || groups[field.index] != "", n, "STR_TO_DATE with this specifier")
		if format = rest[1:]; format != "" && strings.ContainsAny(format[:1], "%0123456789") { // Only its width ends the field.
			field.pattern = strings.ReplaceAll(field.pattern, "?", "")
		}
		count++
		pattern, groups[field.index] = pattern+"("+field.pattern+")", fmt.Sprintf(`\%d`, count)
	}
	rejectIf(groups[0] == "" || groups[1] == "" || groups[2] == "", n, "STR_TO_DATE without a literal format of a year, a month and a day")
	ordered, kind := strings.Join(groups[:3], "-"), column.Date
	if count > 3 {
		ordered, kind = fmt.Sprintf("%s %s:%s:%s", ordered, cmp.Or(groups[3], "0"), cmp.Or(groups[4], "0"), cmp.Or(groups[5], "0")), column.Timestamp
	}
	pos, randCallCount := t.at(n), t.randCallCount
	fits := &sql.Operator{Pos: pos, Symbol: "~", Left: t.text(n.Args[0]), Right: quoted(pos, pattern+"$")}
	rejectIf(t.randCallCount > randCallCount, n, "RAND() in this index")
	return cast(&sql.Case{
		Pos: pos, Else: concatenate(pos, []sql.Expr{t.text(n.Args[0]), quoted(pos, " (does not fit the format)")}),
		Whens: []sql.When{{Condition: fits, Result: call(pos, "regexp_replace", t.text(n.Args[0]), fits.Right, quoted(pos, ordered))}},
	}, kind)
}
