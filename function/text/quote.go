package text

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// quoteOverloads declares format and the functions that quote identifiers and literals.
func quoteOverloads() []function.Overload {
	ofAnyType := function.Function{Args: []column.Type{text.Type()}, Result: text.Type(), Eval: function.MapInfallible1(quoteLiteral)}
	return []function.Overload{
		function.Infallible("quote_ident", function.ParamTypes(text), text, function.MapInfallible1(QuoteIdentifier), ""),
		function.Fixed("quote_literal", function.ParamTypes(text), ofAnyType),
		function.Fixed("quote_literal", function.ParamTypes(column.Any), ofAnyType),
		{Name: "format", Params: function.ParamTypes(text), Build: buildFormat},
		{Name: "format", Params: function.ParamTypes(text, column.Any), Variadic: true, Build: buildFormat},
	}
}

// keywords lists, sorted, the keywords of PostgreSQL 15 that must be quoted as identifiers.
var keywords = strings.Fields(`all analyse analyze and any array as asc asymmetric authorization between bigint binary bit boolean both
	case cast char character check coalesce collate collation column concurrently constraint create cross
	current_catalog current_date current_role current_schema current_time current_timestamp current_user dec
	decimal default deferrable desc distinct do else end except exists extract false fetch float for foreign
	freeze from full grant greatest group grouping having ilike in initially inner inout int integer
	intersect interval into is isnull join lateral leading least left like limit localtime localtimestamp
	national natural nchar none normalize not notnull null nullif numeric offset on only or order out outer
	overlaps overlay placing position precision primary real references returning right row select
	session_user setof similar smallint some substring symmetric table tablesample then time timestamp to
	trailing treat trim true union unique user using values varchar variadic verbose when where window with
	xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize
	xmltable`)

// QuoteIdentifier returns a name as SQL, in double quotes only if it needs them.
func QuoteIdentifier(name string) string {
	_, reserved := slices.BinarySearch(keywords, name)
	if !reserved && name != "" && !isDigit(name[0]) && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == "" {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

func quoteLiteral(s string) string {
	quoted := "'" + strings.ReplaceAll(s, "'", "''") + "'"
	if strings.Contains(s, `\`) {
		return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
	}
	return quoted
}

func buildFormat(env *function.Env, _ []function.Arg) (*function.Function, error) {
	eval := func(args []*column.Vector, out *column.Vector) (err error) {
		size := 0
		for i, template := range args[0].Strings {
			if args[0].IsNull(i) {
				out.SetNull(i)
				continue
			}
			f := formatter{rest: template, args: args, row: i, zone: env.Zone}
			if out.Strings[i], err = f.format(); err != nil {
				return err
			}
			if size += len(out.Strings[i]); size > maxBatchBytes {
				return errResultsTooLarge
			}
		}
		return nil
	}
	return &function.Function{Result: text.Type(), CanFail: true, NonStrict: true, CanReturnNull: true, Eval: eval, EstimateResultBytes: estimateUnknownBytes}, nil
}

// formatter fills in one row's specifiers, each %[position$][-][width]type.
type formatter struct {
	rest string
	args []*column.Vector
	// last is the argument that was taken last.
	row, last int
	zone      *time.Location
}

func newFormatError(format string, args ...any) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, format, args...)
}

func (f *formatter) format() (string, error) {
	var out strings.Builder
	for {
		plain, rest, found := strings.Cut(f.rest, "%")
		if out.WriteString(plain); !found {
			return out.String(), nil
		}
		if f.rest = rest; f.skip("%") {
			out.WriteByte('%')
			continue
		}
		formatted, err := f.formatSpecifier()
		if err != nil {
			return "", err
		}
		if out.WriteString(formatted); out.Len() > maxBytes {
			return "", errTooLarge
		}
	}
}

func (f *formatter) skip(prefix string) (found bool) {
	f.rest, found = strings.CutPrefix(f.rest, prefix)
	return found
}

// readNumber reads digits, if the suffix follows them. It returns -1 if there are none.
func (f *formatter) readNumber(suffix string) int {
	rest := strings.TrimLeft(f.rest, "0123456789")
	if len(rest) == len(f.rest) || !strings.HasPrefix(rest, suffix) {
		return -1
	}
	n, _ := strconv.ParseInt(f.rest[:len(f.rest)-len(rest)], 10, 32) // Too many digits give the greatest value.
	f.rest = rest[len(suffix):]
	return int(n)
}

// takeArgument returns the argument at a position, or the next one if that is -1.
func (f *formatter) takeArgument(position int) (column.Value, error) {
	if f.last++; position >= 0 {
		f.last = position
	}
	switch {
	case f.last == 0:
		return column.Value{}, newFormatError("format specifies argument 0, but arguments are numbered from 1")
	case f.last >= len(f.args):
		return column.Value{}, newFormatError("too few arguments for format()")
	default:
		return f.args[f.last].Value(f.row), nil
	}
}

// readWidth reads a specifier's width, which is negative if the value is left-aligned.
func (f *formatter) readWidth() (int64, error) {
	left := false
	for f.skip("-") {
		left = true
	}
	width := int64(max(f.readNumber(""), 0))
	if f.skip("*") {
		v, err := f.takeArgument(f.readNumber("$"))
		if err == nil && !v.Null {
			v, err = pgcodec.Parse(integer.Type(), string(pgcodec.AppendText(nil, v, f.zone)), nil)
		}
		if width = v.Int; err != nil {
			return 0, err
		}
	}
	if max(width, -width) > maxPadChars {
		return 0, errTooLarge
	}
	if left {
		return min(width, -width), nil
	}
	return width, nil
}

func (f *formatter) formatSpecifier() (string, error) {
	position := f.readNumber("$")
	width, err := f.readWidth()
	if err != nil {
		return "", err
	}
	letter := left(f.rest, 1)
	switch f.skip(letter); {
	case letter == "":
		return "", newFormatError("unterminated format() type specifier")
	case !strings.ContainsAny(letter, "sIL"):
		return "", newFormatError("unrecognized format() type specifier %q", letter)
	}
	v, err := f.takeArgument(position)
	if err != nil {
		return "", err
	}
	formatted := ""
	if !v.Null {
		formatted = string(pgcodec.AppendText(nil, v, f.zone))
	}
	switch {
	case letter == "I" && v.Null:
		return "", sqlerr.New(sqlerr.NullValueNotAllowed, "null values cannot be formatted as an SQL identifier")
	case letter == "I":
		formatted = QuoteIdentifier(formatted)
	case letter == "L" && v.Null:
		formatted = "NULL"
	case letter == "L":
		formatted = quoteLiteral(formatted)
	}
	spaces := func(width int64) string { return strings.Repeat(" ", int(max(width-countChars(formatted), 0))) }
	return spaces(width) + formatted + spaces(-width), nil
}
