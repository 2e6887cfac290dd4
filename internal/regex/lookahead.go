package regex

import (
	"math"
	"unicode/utf8"
)

// charMask has a bit for each ASCII character. Bit 0 also stands for all other characters.
type charMask [2]uint64

func newCharMask(chars charSet) (mask charMask) {
	for _, r := range chars {
		if r.high >= utf8.RuneSelf {
			mask[0] |= 1
		}
		for word := range mask {
			if low, high := max(int(r.low)-64*word, 0), min(int(r.high)-64*word, 63); low <= high {
				mask[word] |= math.MaxUint64 >> (63 - high + low) << low
			}
		}
	}
	return mask
}

func (m charMask) union(other charMask) charMask { return charMask{m[0] | other[0], m[1] | other[1]} }

func (m charMask) overlaps(other charMask) bool { return m[0]&other[0]|m[1]&other[1] != 0 }

var allChars = charMask{math.MaxUint64, math.MaxUint64}

// lookahead tells where one character decides how a text is divided. Its masks may be supersets,
// and it ignores assertions.
type lookahead struct {
	// first has the characters that start a match. followLast has those that extend a match to a longer one.
	first, followLast charMask
	isNullable        bool
}

// isSeparableFrom reports whether l's subexpression must take its longest match when next follows it.
func (l lookahead) isSeparableFrom(next lookahead) bool { return !l.followLast.overlaps(next.first) }

// computeLookahead sets the lookahead of e from those of its children.
func (e *expr) computeLookahead() {
	l, isAmbiguous := lookahead{isNullable: e.op != opChars && e.op != opAlternation}, false
	switch e.op {
	case opChars:
		l.first = newCharMask(e.chars)
	case opAssertion:
	case opSequence, opGroup:
		for _, child := range e.children {
			next := child.lookahead
			isAmbiguous = isAmbiguous || !l.isSeparableFrom(next)
			if next.isNullable {
				next.followLast = next.followLast.union(next.first).union(l.followLast)
			}
			if l.isNullable {
				l.first = l.first.union(next.first)
			}
			l.followLast, l.isNullable = next.followLast, l.isNullable && next.isNullable
		}
	case opAlternation:
		for _, child := range e.children {
			next := child.lookahead
			isAmbiguous = isAmbiguous || l.first.overlaps(next.first)
			l = lookahead{l.first.union(next.first), l.followLast.union(next.followLast), l.isNullable || next.isNullable}
		}
	case opRepeat:
		l = e.children[0].lookahead
		isAmbiguous, l.isNullable = e.maxCount != 1 && !l.isSeparableFrom(l), l.isNullable || e.minCount == 0
		if e.minCount != e.maxCount {
			l.followLast = l.followLast.union(l.first)
		}
	}
	if isAmbiguous {
		l.followLast = allChars
	} else if l.isNullable {
		l.followLast = l.followLast.union(l.first)
	}
	e.lookahead = l
}
