package text

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function"
)

// regexpMatchesOverloads declares regexp_matches.
func regexpMatchesOverloads() []function.Overload {
	overloads := regexpFunction{name: "regexp_matches", result: text.Array(), eval: (*regexpCall).allGroups, takesGlobal: true}.declareOverloads("", "flags")
	for i := range overloads {
		overloads[i].ReturnsSet = true
	}
	return overloads
}

// allGroups gives the groups of each match as the text of an array, since arrays do not nest.
func (s *regexpCall) allGroups() (column.Value, error) {
	var matches column.ArrayBuilder
	err := s.forEachMatch(true, func(match []int) bool {
		var groups []column.Value
		for i := 2 * min(s.groupCount, 1); i < len(match); i += 2 {
			groups = append(groups, s.part(match[i], match[i+1]))
		}
		matches.Append(column.TextValue(string(pgcodec.AppendText(nil, column.ArrayValue(text.Type().Array(), groups), nil))))
		return s.global && matches.Bytes() <= maxBytes
	})
	if matches.Bytes() > maxBytes {
		return column.Value{}, errTooLarge
	}
	return column.Value{Str: matches.Finish(1)}, err
}
