package builtin

import (
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/internal/wide"
)

// sampleTypes returns the types that stand for a kind in the tests.
func sampleTypes(k column.TypeID) []column.Type {
	switch k {
	case column.Numeric:
		return []column.Type{
			column.NumericType(15, 2), column.NumericType(0, 0), column.NumericType(0, 38), k.Type(),
			{ID: k, Scale: column.QuotientScale, Rounded: true},
		}
	case column.Varchar, column.Char:
		return []column.Type{k.Type(), {ID: k, Length: 3}}
	default:
		return []column.Type{k.Type()}
	}
}

func allSampleTypes() []column.Type {
	types := []column.Type{column.Time.Type(), {ID: column.Time, DroppedDigits: 6}, {ID: column.Timestamp, DroppedDigits: 3}}
	for k := column.Bool; k <= column.Interval; k++ {
		types = append(types, sampleTypes(k)...)
	}
	return types
}

const (
	numberTexts = `0|1|-1|2|-2|3|7|10|-10|31|64|100|1000|0.5|-0.5|1.5|2.5|-2.5|0.1|0.05|-0.995|12345.675|1e-16|1e-38|` +
		`32767|-32768|32767.5|46341|2147483647|-2147483648|2147483647.5|3037000500|9007199254740993|` +
		`9223372036854775807|-9223372036854775808|9999999999999.99|1e19|999999999999999.9|1e21|1e37|` +
		`-0|3.4e38|1e-45|1e308|-1e308|5e-324|NaN|Infinity|-Infinity`
	stringTexts = `| |a|A|ab|abc|abc  |  abc|abcabc|b|é|naïve €𝄞|%|a%|%b_|\|t|TRUE| of |o| 12 |+7|-32769|2147483648|` +
		`99999999999999999999x|1.005|-.5e1|1e|5.|1e40|1e-20|nan|--1|2024-02-29|year|` +
		`fifty-six bytes leave a block of MD5 no room for length.`
	timestampTexts = `1970-01-01|1969-12-31 23:59:59.999999|2000-02-29 12:30:45.5|2024-01-31|2021-01-03 01:00|1900-03-01|` +
		`2024-03-10 02:30|2024-03-10 07:00|2024-11-03 01:30|2024-11-03 05:59:59.5|2499-12-31 23:00|3024-03-14 07:00|12024-07-01|` +
		`0001-01-01|0001-12-31 BC|4714-11-24 BC|294246-12-31 23:59:59.999999|5874897-12-31`
	intervalTexts = `0|1 day|24 hours|1 mon|30 days|-1 year|1 year 2 mons -3 days 04:05:06.789|-0.000001 sec|` +
		`2147483647 mons|-2147483648 days|2562047788 hours`
)

// sampleValues returns boundary values of t and, for numbers, some random ones.
func sampleValues(t column.Type) []column.Value {
	texts := numberTexts
	switch {
	case t.Physical() == column.PhysicalString:
		texts = stringTexts
	case t.ID == column.Time:
		texts = "00:00|00:00:00.000001|12:30:45.5|23:59:59.999999|24:00"
	case t.ID == column.Interval:
		texts = intervalTexts
	case getTypeCategory(t.ID) == column.TimestampTZ:
		texts = timestampTexts
	}
	var values []column.Value
	for text := range strings.SplitSeq(texts, "|") {
		if v, err := pgcodec.Parse(t, text, time.UTC); err == nil {
			values = append(values, v)
		}
	}
	random := rand.New(rand.NewPCG(1, uint64(t.Scale)))
	switch t.ID {
	case column.Numeric:
		largest := wide.Pow10(t.Digits()).Sub(wide.From64(1))
		values = append(values, column.Value{Type: t, Int128: largest}, column.Value{Type: t, Int128: largest.Neg()})
		for digits := 1; digits <= t.Digits(); digits += 2 {
			_, v := wide.Int128{Lo: random.Uint64(), Hi: int64(random.Uint64())}.QuoRem(wide.Pow10(digits))
			values = append(values, column.Value{Type: t, Int128: v})
		}
	case column.Float8:
		for exponent := -40; exponent < 40; exponent += 3 {
			values = append(values, column.Value{Type: t, Float: random.NormFloat64() * math.Pow10(exponent)})
		}
	}
	return values
}

// sampleConstants returns arguments that change how a function is built when they are constant.
func sampleConstants(t column.Type) []column.Value {
	texts := map[column.TypeID]string{
		column.Int4: "-1|0|1|20", column.Numeric: "0.5",
		column.Text: "abc|a%|%bc|%b%c%|_b%|UTC|Europe/Dublin|utc+3|year|quarter|month|week|day|hour|minute|second|dow|doy|epoch|" +
			"^[^a-c]*€.$|[a-c] *$|timezone|timezone_minute|Y,YYY-MM-DD HH24:MI:SS.US BC OF|FMDay, FMDDth month IYY-IW-ID IDDD|CCth Q RM WW W DDD D J HH SSSS MS pm TZH:TZM",
	}[t.ID]
	var values []column.Value
	for text := range strings.SplitSeq(texts, "|") {
		if v, err := pgcodec.Parse(t, text, time.UTC); err == nil && text != "" {
			values = append(values, v)
		}
	}
	return values
}

// combinations returns every way to take one from each list.
func combinations[T any](lists [][]T) [][]T {
	if len(lists) == 0 {
		return [][]T{nil}
	}
	var all [][]T
	for _, rest := range combinations(lists[1:]) {
		for _, first := range lists[0] {
			all = append(all, append([]T{first}, rest...))
		}
	}
	return all
}

// sampleCombinations returns all combinations if they are at most limit, or else that many at random.
func sampleCombinations[T any](lists [][]T, limit int) [][]T {
	count := 1
	for _, list := range lists {
		count *= len(list)
	}
	if count <= limit {
		return combinations(lists)
	}
	random := rand.New(rand.NewPCG(2, uint64(count)))
	some := make([][]T, limit)
	for i := range some {
		for _, list := range lists {
			some[i] = append(some[i], list[random.IntN(len(list))])
		}
	}
	return some
}
