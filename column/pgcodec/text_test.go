package pgcodec

import (
	"testing"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

func formatResult(v column.Value, err error) string {
	if err != nil {
		return "error " + string(sqlerr.From(err).Code)
	}
	return string(AppendText(nil, v, time.UTC))
}

func TestTextInputAndOutput(t *testing.T) {
	const syntax, outOfRange = "error 22P02", "error 22003"
	for typ, cases := range map[column.Type]map[string]string{
		column.Bool.Type(): {"TRUE": "t", "ye": "t", "on": "t", "of": "f", "0": "f", "o": syntax, "": syntax},
		column.Int2.Type(): {"-32768": "-32768", "  +7  ": "7", "32768": outOfRange, "1.0": syntax, "1_0": syntax},
		column.Int8.Type(): {"-9223372036854775808": "-9223372036854775808", "9223372036854775808": outOfRange},
		column.NumericType(5, 2): {
			"1": "1.00", "-.005": "-0.01", "-0.004": "0.00", "1.5e2": "150.00", "0e99": "0.00", "5e-999": "0.00", "00000012.": "12.00",
			"999.995": outOfRange, "1e99": outOfRange, ".": syntax, "1e": syntax, "1.2.3": syntax, "NaN": "error 0A000",
		},
		column.Numeric.Type(): {"100": "100", "1.50": "1.5", "0": "0", "1e-16": "0.0000000000000001", "1e-17": outOfRange, "1e22": outOfRange},
		column.Float4.Type(): {
			"0.1": "0.1", "123456": "123456", "1e6": "1e+06", "0.0001": "0.0001", "33554450": "3.3554448e+07",
			"1e39": outOfRange, "1e-46": outOfRange,
		},
		column.Float8.Type(): {
			"1e14": "100000000000000", "1e15": "1e+15", "-1e23": "-9.999999999999999e+22", "0.00001": "1e-05", "-0": "-0",
			"-inf": "-Infinity", "nan": "NaN", "1e-400": outOfRange, "1_0": syntax,
		},
		column.Text.Type():              {"é  ": "é  ", "a\xff": "error 22021", "a\x00": "error 22021"},
		{ID: column.Varchar, Length: 2}: {"éé": "éé", "a   ": "a ", "abc": "error 22001"},
		{ID: column.Char, Length: 3}:    {"é": "é  ", "abc  ": "abc", "abcd": "error 22001"},
		column.Bytea.Type():             {`\x0a FF`: `\x0aff`, `a\\\001`: `\x615c01`, `\x0`: "error 22023", `\400`: syntax, `\`: syntax},
		column.Date.Type():              {"2024-02-29": "2024-02-29"},
		column.Interval.Type():          {"14 months 1 day": "1 year 2 mons 1 day"},
	} {
		for input, want := range cases {
			if got := formatResult(Parse(typ, input, time.UTC)); got != want {
				t.Errorf("%q as %s is %q, want %q", input, typ, got, want)
			}
		}
	}
}

func TestNumericLiteralKeepsItsScale(t *testing.T) {
	for input, want := range map[string]string{
		"1.50": "1.50", "1e3": "1000", "1.25e1": "12.5", "1e-3": "0.001", "1e38": "error 22003", "1e-39": "error 22003",
		"-99999999999999999999999999999999999999": "-99999999999999999999999999999999999999",
	} {
		if got := formatResult(ParseLiteral(column.Numeric, input, nil)); got != want {
			t.Errorf("%q is %q, want %q", input, got, want)
		}
	}
}
