// Package random writes seeded queries that have one right answer, and compares two servers' answers.
package random

import (
	"fmt"
	"strings"
)

// kind is a type that the generator has expressions of, by its name in SQL.
type kind string

// keyKinds may be output, grouped and sorted. Intervals are not among them: equal ones can look
// different, and either may stand for a group.
var keyKinds = []kind{"int", "int", "int", "bigint", "numeric", "float8", "text", "text", "bool", "date", "timestamp", "timestamptz"}

// pools are the values of each kind. The first few are drawn most often, so that joins find partners.
var pools = map[kind]string{
	"bool":    "true|false",
	"int":     "0|1|2|3|-1|7|100|-100|32768|2147483647|-2147483648",
	"bigint":  "0|1|2|-1|3|4294967296|9007199254740993|9223372036854775807|-9223372036854775808",
	"numeric": "0|1|2|0.5|-1.5|2.5|0.001|-0.001|100.125|999999999.999|-999999999.999",
	"float8":  "0|1|2|NaN|-0|0.5|-2.5|0.1|1e-300|9007199254740993|1e308|-1e308|Infinity|-Infinity",
	"text":    "a|b||ab|A|a | a|abc|1|-7|é|É|ß|e\u0301|日本語|😀|a%|a_c|it's|NULL|the same first 16 bytes: a|the same first 16 bytes: b",
	"date":    "2024-02-29|2024-03-10|1970-01-01|2024-01-31|1969-12-31|2021-01-03|0001-01-01|0001-12-31 BC|4000-01-01 BC|200000-12-31",
	"timestamp": "2024-02-29|2024-03-10 02:30|1970-01-01|2024-11-03 01:30|1969-12-31 23:59:59.999999|2000-12-31 12:00:00.5|" +
		"0001-12-31 23:59:59 BC|9999-12-31 23:59:59",
	"timestamptz": "2024-02-29 00:00+00|2024-03-10 07:00+00|1970-01-01 00:00+00|2024-11-03 05:30+00|2024-11-03 06:30+00|" +
		"1883-11-18 16:59:59.5+00|1969-12-31 23:59:59.999999+00|3000-07-01 00:00+00",
	"interval": "0|1 day|24 hours|1 mon|30 days|-1 year|1 mon -1 day 00:00:00.5|-00:00:00.000001|100 years",
}

// field is a column that expressions of a kind can read.
type field struct {
	name string
	kind kind
}

// tableFields are the columns of every table, after its key id.
var tableFields = []struct {
	field
	declared string
}{
	{field{"b", "bool"}, "bool"}, {field{"i", "int"}, "int"}, {field{"j", "int"}, "int"}, {field{"l", "bigint"}, "bigint"},
	{field{"n", "numeric"}, "numeric(12,3)"}, {field{"f", "float8"}, "float8"}, {field{"t", "text"}, "text"}, {field{"v", "text"}, "varchar(40)"},
	{field{"d", "date"}, "date"}, {field{"ts", "timestamp"}, "timestamp"}, {field{"tz", "timestamptz"}, "timestamptz"},
	{field{"iv", "interval"}, "interval"},
}

// tableRows has unlike sizes, so that joins flip.
var tableRows = []int{0, 1, 5, 12, 40}

// setup makes the tables anew, and chooses a time zone. Each column has a share of NULLs and a
// spread of its own, since plans rely on ranges and on the absence of NULLs.
func (g *generator) setup() string {
	var script strings.Builder
	fmt.Fprintf(&script, "SET TimeZone = '%s';", oneOf(g, "UTC", "America/New_York", "Asia/Kathmandu"))
	for table, count := range tableRows {
		definitions, rows := []string{"id int" + oneOf(g, "", " PRIMARY KEY")}, make([]string, count)
		for _, f := range tableFields {
			definitions = append(definitions, f.name+" "+f.declared)
			nulls, spread := oneOf(g, 0, 10, 25, 25, 60), oneOf(g, 4, 100, 100)
			for i := range rows {
				if g.IntN(100) < nulls {
					rows[i] += ", NULL"
				} else {
					rows[i] += ", " + g.quoted(f.kind, spread)
				}
			}
		}
		fmt.Fprintf(&script, "\nDROP TABLE IF EXISTS t%d; CREATE TABLE t%[1]d (%s);", table, strings.Join(definitions, ", "))
		for i := range rows {
			rows[i] = fmt.Sprintf("(%d%s)", i, rows[i])
		}
		if count > 0 {
			fmt.Fprintf(&script, "\nINSERT INTO t%d VALUES %s; ANALYZE t%[1]d;", table, strings.Join(rows, ", "))
		}
	}
	return script.String()
}

// quoted returns one of the first values of a pool.
func (g *generator) quoted(k kind, spread int) string {
	pool := strings.Split(pools[k], "|")
	if g.IntN(2) == 0 {
		spread = 4
	}
	return "'" + strings.ReplaceAll(pool[g.IntN(min(spread, len(pool)))], "'", "''") + "'"
}
