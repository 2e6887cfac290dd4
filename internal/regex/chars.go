package regex

import (
	"cmp"
	"math"
	"slices"
	"unicode/utf8"
)

// maxCodePoint is the largest character that an escape may denote.
const maxCodePoint = math.MaxInt32 - 1

// charRange includes both of its ends.
type charRange struct{ low, high rune }

// charSet is a list of ranges, which are sorted and disjoint once normalized.
type charSet []charRange

var (
	digits    = charSet{{'0', '9'}}
	hexDigits = charSet{{'0', '9'}, {'A', 'F'}, {'a', 'f'}}
	letters   = charSet{{'A', 'Z'}, {'a', 'z'}}
	spaces    = charSet{{'\t', '\r'}, {' ', ' '}}
	wordChars = charSet{{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}}

	namedClasses = map[string]charSet{
		"alnum": slices.Concat(digits, letters), "alpha": letters, "ascii": {{0, 0x7F}}, "blank": {{'\t', '\t'}, {' ', ' '}},
		"cntrl": {{0, 0x1F}, {0x7F, 0x9F}}, "digit": digits, "graph": {{'!', '~'}}, "lower": {{'a', 'z'}}, "print": {{' ', '~'}},
		"punct": {{'!', '/'}, {':', '@'}, {'[', '`'}, {'{', '~'}}, "space": spaces, "upper": {{'A', 'Z'}},
		"word": wordChars, "xdigit": hexDigits,
	}
)

// normalize sorts and merges the ranges in place.
func (s charSet) normalize() charSet {
	slices.SortFunc(s, func(a, b charRange) int { return cmp.Compare(a.low, b.low) })
	merged := s[:0]
	for _, r := range s {
		if last := len(merged) - 1; last >= 0 && r.low <= merged[last].high+1 {
			merged[last].high = max(merged[last].high, r.high)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

func (s charSet) complement() (gaps charSet) {
	next := rune(0)
	for _, r := range s {
		if r.low > next {
			gaps = append(gaps, charRange{next, r.low - 1})
		}
		next = r.high + 1
	}
	if next <= maxCodePoint {
		gaps = append(gaps, charRange{next, maxCodePoint})
	}
	return gaps
}

func (s charSet) contains(c rune) bool {
	i, _ := slices.BinarySearchFunc(s, c, func(r charRange, c rune) int { return cmp.Compare(r.high, c) })
	return i < len(s) && s[i].low <= c
}

// charKind is what an assertion can tell about the character on one side of a position.
type charKind uint8

const (
	otherChar charKind = iota
	wordChar
	newlineChar
	// noChar is beyond either end of the text.
	noChar
	charKindCount
)

// assertion has bit 4*before+after set if it holds between characters of those kinds.
type assertion uint16

const (
	textStart assertion = 0xF << (4 * noChar)
	textEnd   assertion = 0x1111 << noChar
	lineStart           = textStart | 0xF<<(4*newlineChar)
	lineEnd             = textEnd | 0x1111<<newlineChar

	afterWordChar  assertion = 0xF << (4 * wordChar)
	beforeWordChar assertion = 0x1111 << wordChar
	wordStart                = beforeWordChar &^ afterWordChar
	wordEnd                  = afterWordChar &^ beforeWordChar
)

func (a assertion) holds(before, after charKind) bool { return a>>(4*before+after)&1 != 0 }

// alphabet partitions the characters into classes: ranges whose members the pattern cannot distinguish.
// The class after the last, endClass, stands for either end of the text.
type alphabet struct {
	// starts has the first character of each class, in order.
	starts []rune
	// kinds has the kind of each class. A kind that no assertion of the pattern tests is otherChar.
	kinds        []charKind
	asciiClasses [utf8.RuneSelf]uint8
	endClass     int32
}

func newAlphabet(n *nfa) (a alphabet) {
	var words, newlines charSet
	for _, state := range n.states {
		switch state.assertion {
		case 0, textStart, textEnd:
		case lineStart, lineEnd:
			newlines = charSet{{'\n', '\n'}}
		default:
			words = wordChars
		}
	}
	a.starts = make([]rune, 1, 4*len(n.charSets)+1)
	for _, chars := range append(n.charSets, words, newlines) {
		for _, r := range chars {
			a.starts = append(a.starts, r.low, r.high+1)
		}
	}
	slices.Sort(a.starts)
	a.starts = slices.DeleteFunc(slices.Compact(a.starts), func(start rune) bool { return start > utf8.MaxRune })
	a.endClass, a.kinds = int32(len(a.starts)), make([]charKind, len(a.starts)+1)
	for class, start := range a.starts {
		if words.contains(start) {
			a.kinds[class] = wordChar
		} else if newlines.contains(start) {
			a.kinds[class] = newlineChar
		}
	}
	class := 0
	for c := range rune(utf8.RuneSelf) {
		if class+1 < len(a.starts) && a.starts[class+1] == c {
			class++
		}
		a.asciiClasses[c] = uint8(class)
	}
	a.kinds[a.endClass] = noChar
	return a
}

func (a *alphabet) findClass(c rune) int32 {
	following, _ := slices.BinarySearch(a.starts, c+1)
	return int32(following - 1)
}

// classAfter returns the class and the size of the character that starts at offset.
func (a *alphabet) classAfter(s string, offset int) (class int32, size int) {
	if offset == len(s) {
		return a.endClass, 0
	}
	c, size := utf8.DecodeRuneInString(s[offset:])
	return a.findClass(c), size
}

// classBefore returns the class and the size of the character that ends at offset.
func (a *alphabet) classBefore(s string, offset int) (class int32, size int) {
	if offset == 0 {
		return a.endClass, 0
	}
	c, size := utf8.DecodeLastRuneInString(s[:offset])
	return a.findClass(c), size
}

// kindAt returns the kind of the character that contains the byte at index, which may be outside s.
func (a *alphabet) kindAt(s string, index int) charKind {
	switch {
	case index < 0 || index >= len(s):
		return noChar
	case s[index] >= utf8.RuneSelf:
		return otherChar
	default:
		return a.kinds[a.asciiClasses[s[index]]]
	}
}
