package datetime

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/calendar"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/internal/wide"
)

func toCharOverloads() []function.Overload {
	declareToChar := func(kind column.TypeID, build func(*function.Env, column.TypeID, []templateNode) (*function.Function, error)) function.Overload {
		return function.Overload{Name: "to_char", Params: function.ParamTypes(kind, text), Build: func(env *function.Env, args []function.Arg) (*function.Function, error) {
			f, err := specializeByArgument(args, 1, text.Type(), func(template string) (*function.Function, error) { return build(env, kind, parseTemplate(template)) })
			if err == nil && (args[1].Const == nil || args[1].Const.Str == "") {
				returnNullForEmptyTemplate(f)
			}
			return f, err
		}}
	}
	return []function.Overload{
		declareToChar(timestamp, buildTimestampFormatter), declareToChar(timestampTZ, buildTimestampFormatter), declareToChar(interval, buildIntervalFormatter), declareToChar(timeOfDay, buildIntervalFormatter),
	}
}

func returnNullForEmptyTemplate(f *function.Function) {
	format := f.Eval
	f.Device, f.CanReturnNull, f.Eval = "", true, func(args []*column.Vector, out *column.Vector) error {
		for i, template := range args[1].Strings {
			if template == "" {
				out.SetNull(i)
			}
		}
		return format(args, out)
	}
}

// fieldValues holds the value of each templateField for one timestamp or interval.
type fieldValues [templateFieldCount]int64

func extractTimestampFields(micros int64, zone *time.Location) (r fieldValues) {
	days, clock := splitLocalTime(micros, zone)
	year, month, day := calendar.ToCivil(days)
	isoYear, isoWeek := calendar.ISOWeek(days)
	weekday, offset := calendar.Weekday(days), calendar.Offset(micros, zone)
	r = fieldValues{
		srcYear: max(year, 1-year), srcISOYear: max(isoYear, 1-isoYear), srcCentury: getPeriodNumber(year, 100), srcEra: column.BoolInt(year <= 0),
		srcMonth: month, srcISOWeek: isoWeek, srcDayOfYear: calendar.DayOfYear(days), srcISODayOfYear: 7*(isoWeek-1) + weekday + 1,
		srcDay: day, srcWeekday: (weekday + 1) % 7, srcISOWeekday: weekday + 1, srcJulian: days - calendar.MinDate,
		srcZoneSign: column.BoolInt(offset < 0), srcZoneHour: max(offset, -offset) / calendar.Hour,
		srcZoneMinute: max(offset, -offset) / calendar.Minute % 60,
	}
	r.setTimeOfDay(clock)
	return r
}

func (r *fieldValues) setTimeOfDay(clock int64) {
	seconds := clock / calendar.Second
	r[srcHour], r[srcMinute], r[srcSecond] = seconds/3600, seconds/60%60, seconds%60
	r[srcHour12], r[srcSecondOfDay], r[srcMicros] = cmp.Or(r[srcHour]%12, 12), seconds, clock%calendar.Second
}

// formatStep is a compiled keyword, whose words have their final case and padding. A literal is a step with
// one word.
type formatStep struct {
	templateKeyword
	// suffixes is "th", "st", "nd" and "rd" for an ordinal number.
	suffixes string
}

func newLiteralStep(s string) formatStep {
	return formatStep{templateKeyword: templateKeyword{words: []string{s}}}
}

// compileSteps returns the steps that format e. The zone abbreviation has none.
func (e templateNode) compileSteps() []formatStep {
	p, sign := formatStep{templateKeyword: e.templateKeyword}, formatStep{templateKeyword: templateKeyword{source: srcZoneSign, words: []string{"+", "-"}}}
	if e.unpadded && e.source != srcMicros && e.source < srcZoneSign || e.translated && e.words != nil && e.name != "RM" {
		p.width = 0
	}
	if e.ordinal != nil && e.source < srcZoneSign && e.name != "OF" {
		p.suffixes = e.ordinal("thstndrd")
	}
	switch e.name {
	case "":
		return []formatStep{newLiteralStep(e.literal)}
	case "FX", "TZ":
		return nil
	case "Y,YYY":
		p.templateKeyword = templateKeyword{source: srcYear, modulus: 1000, width: 3}
		return []formatStep{{templateKeyword: templateKeyword{source: srcYear, divisor: 1000}}, newLiteralStep(","), p}
	case "TZH":
		return []formatStep{sign, p}
	case "OF":
		minutes := make([]string, 60)
		for i := 1; i < len(minutes); i++ {
			minutes[i] = fmt.Sprintf(":%02d", i)
		}
		p.templateKeyword = templateKeyword{source: srcZoneHour, width: 2 * int(column.BoolInt(!e.unpadded))}
		return []formatStep{sign, p, {templateKeyword: templateKeyword{source: srcZoneMinute, words: minutes}}}
	}
	p.words = slices.Clone(p.words)
	for i, word := range p.words {
		p.words[i] = fmt.Sprintf("%-*s", p.width, e.applyCase(word))
	}
	return []formatStep{p}
}

func (p *formatStep) append(out []byte, r *fieldValues) []byte {
	n := (r[p.source] + p.add) / max(p.divisor, 1)
	if p.modulus > 0 {
		n %= p.modulus
	}
	if p.words != nil {
		return append(out, p.words[max(n, 0)]...)
	}
	var scratch [20]byte
	digits, width := strconv.AppendInt(scratch[:0], max(n, -n), 10), p.width
	if n < 0 {
		// The sign of an interval's days or fraction counts toward the width.
		if out = append(out, '-'); p.source == srcDay || p.source == srcDayOfYear || p.source == srcMicros {
			width--
		}
	}
	for range width - len(digits) {
		out = append(out, '0')
	}
	if out = append(out, digits...); p.suffixes == "" {
		return out
	}
	last := max(n, -n) % 10
	if last > 3 || max(n, -n)%100/10 == 1 {
		last = 0
	}
	return append(out, p.suffixes[2*last:2*last+2]...)
}

// encode appends p in the layout that text.cuh reads: six 64-bit words, then each choice as a word and its
// bytes.
func (p *formatStep) encode(program []byte) []byte {
	for _, n := range []int64{int64(p.source), p.add, max(p.divisor, 1), p.modulus, int64(p.width), int64(len(p.words))} {
		program = binary.LittleEndian.AppendUint64(program, uint64(n))
	}
	choices := p.words
	if choices == nil {
		choices = []string{p.suffixes}
	}
	for _, choice := range choices {
		program = append(binary.LittleEndian.AppendUint64(program, uint64(len(choice))), choice...)
	}
	return program
}

func buildTimestampFormatter(env *function.Env, kind column.TypeID, nodes []templateNode) (*function.Function, error) {
	zone, named := getZone(env, kind), cmp.Or(env.Zone, time.UTC)
	rules := encodeTransitions(zone)
	program := append(binary.LittleEndian.AppendUint64(nil, uint64(len(rules))), rules...)
	f := &function.Function{Result: text.Type(), Device: "time_format($ctx, $1, $data)"}
	steps := make([][]formatStep, len(nodes))
	for i, e := range nodes {
		steps[i] = e.compileSteps()
		for _, p := range steps[i] {
			program = p.encode(program)
		}
		if e.name == "TZ" && kind == timestampTZ {
			f.Device = ""
		}
	}
	f.DeviceData = string(program)
	f.Eval = function.MapInfallible1(func(micros int64) string {
		out, r := make([]byte, 0, 64), extractTimestampFields(micros, zone)
		for i := range nodes {
			if e := &nodes[i]; e.name == "TZ" && kind == timestampTZ {
				out = append(out, e.applyCase(abbreviation(micros, named))...)
			}
			for j := range steps[i] {
				out = steps[i][j].append(out, &r)
			}
		}
		return string(out)
	})
	return f, nil
}

// abbreviation drops the offset from a POSIX zone's name, such as UTC+3 or <-03>+03.
func abbreviation(micros int64, zone *time.Location) string {
	full, _ := time.UnixMicro(micros).In(zone).Zone()
	if name, _, ok := strings.Cut(full, ">"); ok {
		return name[1:]
	}
	return cmp.Or(strings.TrimRight(full, "+-:0123456789"), full)
}

// buildIntervalFormatter builds to_char for an interval, or for a time of day treated as one.
func buildIntervalFormatter(_ *function.Env, kind column.TypeID, nodes []templateNode) (*function.Function, error) {
	var steps []formatStep
	for _, e := range nodes {
		switch {
		case e.words != nil && e.source != srcHour && e.name != "RM", e.source >= srcZoneSign, slices.Contains([]string{"D", "ID", "TZ", "OF"}, e.name):
			return nil, sqlerr.New(sqlerr.InvalidDatetimeFormat, "invalid format specification for an interval value").
				WithHint("Intervals are not tied to specific calendar dates.")
		case e.add != 0, e.name == "Y,YYY", slices.Contains([]templateField{srcISOYear, srcCentury, srcISOWeek, srcISODayOfYear, srcJulian}, e.source):
			return nil, sqlerr.Unsupported("the to_char pattern %s for an interval", e.name)
		}
		steps = append(steps, e.compileSteps()...)
	}
	format := func(months, days, micros int64) string {
		var out []byte
		r := fieldValues{srcYear: months / 12, srcMonth: months % 12, srcDay: days, srcDayOfYear: months*daysPerMonth + days}
		r.setTimeOfDay(micros)
		for _, p := range steps {
			out = p.append(out, &r)
		}
		return string(out)
	}
	if kind == timeOfDay {
		return &function.Function{Result: text.Type(), Eval: function.MapInfallible1(func(clock int64) string { return format(0, 0, clock) })}, nil
	}
	return &function.Function{Result: text.Type(), Eval: function.MapInfallible1(func(span wide.Int128) string { return format(unpackInterval(span)) })}, nil
}
