package text

import (
	"context"
	"math"
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/regex"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// regexpCall holds the arguments and the matcher of one row's call of a regexpFunction.
type regexpCall struct {
	ctx               context.Context
	text, replacement string
	matcher           *regex.Matcher
	groupCount        int
	options           regex.Options
	global            bool
	// start counts characters from 1. n picks a match, or all of them if it is 0.
	start, n, group int64
	// returnsEndPosition asks for the position after a match.
	returnsEndPosition bool
}

// setParameter sets the argument that has the given name in PostgreSQL's signature.
func (s *regexpCall) setParameter(name string, v column.Value, allowsAll bool) error {
	least, greatest := int64(0), int64(math.MaxInt32)
	switch name {
	case "flags":
		return s.setFlags(v.Str)
	case "replacement":
		s.replacement = v.Str
	case "start":
		s.start, least = v.Int, 1
	case "n":
		s.n, least = v.Int, column.BoolInt(!allowsAll)
	case "endoption":
		s.returnsEndPosition, greatest = v.Int == 1, 1
	default:
		s.group = v.Int
	}
	if v.Int < least || v.Int > greatest {
		return sqlerr.New(sqlerr.InvalidParameterValue, "invalid value for parameter %q: %d", name, v.Int)
	}
	return nil
}

func (s *regexpCall) setFlags(flags string) error {
	for _, flag := range flags {
		if flag == 'g' {
			s.global = true
		} else if known, err := s.options.SetFlag(flag); err != nil {
			return err
		} else if !known {
			return sqlerr.New(sqlerr.InvalidParameterValue, "invalid regular expression option: %q", string(flag))
		}
	}
	return nil
}

// forEachMatch visits the matches from s.start on, until visit returns false. See regex.Matcher.Find for match.
func (s *regexpCall) forEachMatch(withGroups bool, visit func(match []int) bool) error {
	if s.start > 1 && s.start > countChars(s.text)+1 {
		return nil
	}
	for from := skipChars(s.text, s.start-1); ; {
		match, err := s.matcher.Find(s.ctx, s.text, from, withGroups)
		if match == nil || !visit(match) || match[0] == len(s.text) {
			return err
		}
		if from = match[1]; match[0] == from {
			from = nextChar(s.text, from)
		}
	}
}

// findSelectedGroup returns the offsets of group s.group in match s.n. They are negative if there is none.
func (s *regexpCall) findSelectedGroup() (from, to int, err error) {
	from, to, n, group := -1, -1, s.n, int(s.group)
	if s.groupCount == 0 && group == 1 {
		group = 0
	}
	err = s.forEachMatch(group > 0, func(match []int) bool {
		if n--; n == 0 && 2*group < len(match) {
			from, to = match[2*group], match[2*group+1]
		}
		return n > 0
	})
	return from, to, err
}

func (s *regexpCall) part(from, to int) column.Value {
	if from < 0 {
		return column.Null(text.Type())
	}
	return column.TextValue(s.text[from:to])
}

func (s *regexpCall) like() (column.Value, error) {
	matched, err := s.matcher.Matches(s.ctx, s.text)
	return column.BoolValue(matched), err
}

func (s *regexpCall) count() (v column.Value, err error) {
	err = s.forEachMatch(false, func([]int) bool { v.Int++; return true })
	return v, err
}

func (s *regexpCall) position() (column.Value, error) {
	at, end, err := s.findSelectedGroup()
	if s.returnsEndPosition {
		at = end
	}
	if at < 0 {
		return column.Value{}, err
	}
	return column.Value{Int: countChars(s.text[:at]) + 1}, nil
}

func (s *regexpCall) substring() (column.Value, error) {
	from, to, err := s.findSelectedGroup()
	return s.part(from, to), err
}

// firstGroup gives what the first group matches, or the whole match if there is no group.
func (s *regexpCall) firstGroup() (column.Value, error) {
	s.group = 1
	return s.substring()
}

// groups gives what each group matches, or the whole match if there is no group.
func (s *regexpCall) groups() (column.Value, error) {
	match, err := s.matcher.Find(s.ctx, s.text, 0, true)
	if match == nil {
		return column.Value{Null: true}, err
	}
	var array column.ArrayBuilder
	for i := 2 * min(s.groupCount, 1); i < len(match); i += 2 {
		array.Append(s.part(match[i], match[i+1]))
	}
	return column.Value{Str: array.Finish(1)}, nil
}

// split ignores an empty match at either end of the text, or right after another match.
func (s *regexpCall) split() (column.Value, error) {
	var array column.ArrayBuilder
	from := 0
	err := s.forEachMatch(false, func(match []int) bool {
		if match[0] < len(s.text) && match[1] > from {
			array.Append(s.part(from, match[0]))
			from = match[1]
		}
		return true
	})
	array.Append(s.part(from, len(s.text)))
	return column.Value{Str: array.Finish(1)}, err
}

func (s *regexpCall) replace() (column.Value, error) {
	var out []byte
	copied, seen := 0, int64(0)
	err := s.forEachMatch(strings.Contains(s.replacement, `\`), func(match []int) bool {
		if seen++; s.n == 0 || seen == s.n {
			out, copied = expandReplacement(append(out, s.text[copied:match[0]]...), s.replacement, s.text, match), match[1]
		}
		return seen != s.n && len(out) <= maxBytes
	})
	if len(out) > maxBytes {
		return column.Value{}, errTooLarge
	}
	return column.TextValue(string(out) + s.text[copied:]), err
}

// expandReplacement appends a replacement, in which \& is the match, \1 to \9 are its groups, and \\ is a backslash.
func expandReplacement(out []byte, replacement, s string, match []int) []byte {
	for i := 0; i < len(replacement) && len(out) <= maxBytes; i++ {
		group := strings.IndexByte("&123456789", byteAt(replacement, i+1, 0))
		switch {
		case strings.HasPrefix(replacement[i:], `\\`):
			out, i = append(out, '\\'), i+1
		case replacement[i] != '\\' || group < 0:
			out = append(out, replacement[i])
		default:
			if i++; 2*group < len(match) && match[2*group] >= 0 {
				out = append(out, s[match[2*group]:match[2*group+1]]...)
			}
		}
	}
	return out
}
