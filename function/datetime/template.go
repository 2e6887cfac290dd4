package datetime

import (
	"strings"
	"time"
	"unicode/utf8"
)

// templateField is a date or time field that a format template can output. text.cuh has the same list.
type templateField uint8

const (
	srcNothing templateField = iota
	srcYear                  // within its era
	srcISOYear
	srcCentury
	srcEra // 1 for BC
	srcMonth
	srcISOWeek
	srcDayOfYear
	srcISODayOfYear
	srcDay
	srcWeekday // 0 for Sunday
	srcISOWeekday
	srcJulian
	srcHour
	srcHour12
	srcMinute
	srcSecond
	srcSecondOfDay
	srcMicros
	srcZoneSign // 1 to the west of UTC
	srcZoneHour
	srcZoneMinute
	templateFieldCount
)

// templateKeyword is a template pattern that outputs (source + add) / divisor % modulus, or the entry of words
// at that index. A zero divisor or modulus is skipped.
type templateKeyword struct {
	name                  string
	source                templateField
	add, divisor, modulus int64
	// width is the length to which a number is padded with zeros, or a word with spaces.
	width int
	words []string
}

func names[T interface {
	~int
	String() string
}](first, last T, length int) (words []string) {
	for n := first; n <= last; n++ {
		words = append(words, n.String()[:min(length, len(n.String()))])
	}
	return words
}

// templateKeywords lists longer names before their prefixes. Those without a source are special cases.
var templateKeywords = []templateKeyword{
	{name: "YYYY", source: srcYear, width: 4},
	{name: "YYY", source: srcYear, modulus: 1000, width: 3},
	{name: "YY", source: srcYear, modulus: 100, width: 2},
	{name: "Y,YYY"},
	{name: "Y", source: srcYear, modulus: 10, width: 1},
	{name: "IYYY", source: srcISOYear, width: 4},
	{name: "IYY", source: srcISOYear, modulus: 1000, width: 3},
	{name: "IY", source: srcISOYear, modulus: 100, width: 2},
	{name: "IW", source: srcISOWeek, width: 2},
	{name: "IDDD", source: srcISODayOfYear, width: 3},
	{name: "ID", source: srcISOWeekday, width: 1},
	{name: "I", source: srcISOYear, modulus: 10, width: 1},
	{name: "CC", source: srcCentury, width: 2},
	{name: "Q", source: srcMonth, add: 2, divisor: 3, width: 1},
	{name: "Month", source: srcMonth, add: -1, width: 9, words: names(time.January, time.December, 9)},
	{name: "Mon", source: srcMonth, add: -1, words: names(time.January, time.December, 3)},
	{name: "MM", source: srcMonth, width: 2},
	{name: "RM", source: srcMonth, add: -1, width: 4, words: strings.Fields("I II III IV V VI VII VIII IX X XI XII")},
	{name: "WW", source: srcDayOfYear, add: 6, divisor: 7, width: 2},
	{name: "W", source: srcDay, add: 6, divisor: 7, width: 1},
	{name: "Day", source: srcWeekday, width: 9, words: names(time.Sunday, time.Saturday, 9)},
	{name: "Dy", source: srcWeekday, words: names(time.Sunday, time.Saturday, 3)},
	{name: "DDD", source: srcDayOfYear, width: 3},
	{name: "DD", source: srcDay, width: 2},
	{name: "D", source: srcWeekday, add: 1, width: 1},
	{name: "J", source: srcJulian, width: 1},
	{name: "HH24", source: srcHour, width: 2},
	{name: "HH12", source: srcHour12, width: 2},
	{name: "HH", source: srcHour12, width: 2},
	{name: "MI", source: srcMinute, width: 2},
	{name: "SSSSS", source: srcSecondOfDay, width: 1},
	{name: "SSSS", source: srcSecondOfDay, width: 1},
	{name: "SS", source: srcSecond, width: 2},
	{name: "MS", source: srcMicros, divisor: 1e3, width: 3},
	{name: "US", source: srcMicros, width: 6},
	{name: "FF1", source: srcMicros, divisor: 1e5, width: 1},
	{name: "FF2", source: srcMicros, divisor: 1e4, width: 2},
	{name: "FF3", source: srcMicros, divisor: 1e3, width: 3},
	{name: "FF4", source: srcMicros, divisor: 1e2, width: 4},
	{name: "FF5", source: srcMicros, divisor: 1e1, width: 5},
	{name: "FF6", source: srcMicros, width: 6},
	{name: "AM", source: srcHour, divisor: 12, modulus: 2, words: []string{"AM", "PM"}},
	{name: "PM", source: srcHour, divisor: 12, modulus: 2, words: []string{"AM", "PM"}},
	{name: "A.M.", source: srcHour, divisor: 12, modulus: 2, words: []string{"A.M.", "P.M."}},
	{name: "P.M.", source: srcHour, divisor: 12, modulus: 2, words: []string{"A.M.", "P.M."}},
	{name: "AD", source: srcEra, words: []string{"AD", "BC"}},
	{name: "BC", source: srcEra, words: []string{"AD", "BC"}},
	{name: "A.D.", source: srcEra, words: []string{"A.D.", "B.C."}},
	{name: "B.C.", source: srcEra, words: []string{"A.D.", "B.C."}},
	{name: "TZH", source: srcZoneHour, width: 2},
	{name: "TZM", source: srcZoneMinute, width: 2},
	{name: "TZ"}, {name: "OF"}, {name: "FX"},
}

// templateNode is a keyword of a parsed template, with its modifiers, or one literal character.
type templateNode struct {
	templateKeyword
	// applyCase converts a word to the case in which the keyword is written, and ordinal to that of the TH
	// suffix. ordinal is nil if there is no suffix.
	applyCase, ordinal func(string) string
	// unpadded is set by the prefix FM, and translated by TM.
	unpadded, translated bool

	literal string
	quoted  bool
}

func parseTemplate(template string) []templateNode {
	var nodes []templateNode
	for quoted := false; template != ""; {
		if template[0] == '"' {
			quoted, template = !quoted, template[1:]
			continue
		}
		var e templateNode
		if !quoted {
			e, template = parseKeyword(template)
		}
		if e.name == "" && template != "" && template[0] != '"' {
			if len(template) > 1 && template[0] == '\\' && (quoted || template[1] == '"') {
				template = template[1:]
			}
			_, size := utf8.DecodeRuneInString(template)
			e, template = templateNode{literal: template[:size], quoted: quoted}, template[size:]
		}
		if e.name != "" || e.literal != "" {
			nodes = append(nodes, e)
		}
	}
	return nodes
}

// cutWord removes name from the start of s, and returns the case conversion that matches its spelling in s, or
// nil if s does not start with name.
func cutWord(s, name string) (rest string, recase func(string) string) {
	if len(s) < len(name) || !strings.EqualFold(s[:len(name)], name) {
		return s, nil
	}
	for _, recase := range []func(string) string{strings.ToUpper, strings.ToLower, strings.Clone} {
		if rest, ok := strings.CutPrefix(s, recase(name)); ok {
			return rest, recase
		}
	}
	return s, nil
}

// parseKeyword reads a prefix, a keyword and a suffix. The node has no name if there is no keyword.
func parseKeyword(template string) (e templateNode, rest string) {
	if rest, found := cutWord(template, "FM"); found != nil {
		template, e.unpadded = rest, true
	} else if rest, found := cutWord(template, "TM"); found != nil {
		template, e.translated = rest, true
	}
	for _, k := range templateKeywords {
		if rest, e.applyCase = cutWord(template, k.name); e.applyCase != nil {
			e.templateKeyword = k
			if rest, e.ordinal = cutWord(rest, "TH"); e.ordinal == nil {
				rest, _ = cutWord(rest, "SP") // PostgreSQL ignores this suffix.
			}
			return e, rest
		}
	}
	return e, template
}
