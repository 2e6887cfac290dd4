package regex

import (
	"context"
	"math"
	"strings"
	"unicode/utf8"
)

// pollBytes is how much text a scan reads between checks for cancellation.
const pollBytes = 1 << 16

// Matcher searches for a Regexp. It caches DFA states between calls, and is not safe for concurrent use.
type Matcher struct {
	dfa
	// ctx is the context of the current call. Once it ends, err is set and every scan fails.
	ctx context.Context
	err error
	// scanEnd is the offset after the last character that scanForward read.
	scanEnd int
	// offsets is the result of Find.
	offsets []int
	// spans has the part of the match that is assigned to each node.
	spans []span
	// marks has a bit for each position of a scanned span, counted back from its end.
	marks []uint64
}

// span is a range of byte offsets. The start of an absent one is negative.
type span struct{ start, end int }

// Reset makes m search for re, with an empty cache. The zero Matcher must be reset before use.
func (m *Matcher) Reset(re *Regexp) {
	m.reset(re)
	m.stopsWhenIdle = re.prefix != ""
	m.offsets, m.spans = resize(m.offsets, 2*(re.groupCount+1)), resize(m.spans, len(re.nodes))
}

// Matches reports whether s contains a match.
func (m *Matcher) Matches(ctx context.Context, s string) (bool, error) {
	found := m.search(ctx, testAutomaton, s, 0)
	return found.end >= 0, m.err
}

// search returns the position at which a search automaton last accepts, as the end of a span that
// contains the match. The end is -1 if there is no match at or after from.
func (m *Matcher) search(ctx context.Context, automaton int32, s string, from int) span {
	for m.ctx, m.err = ctx, nil; !m.isCanceled(); from = m.scanEnd {
		skipped := strings.Index(s[from:], m.re.prefix)
		if from += skipped; skipped < 0 || m.re.anchored && from > 0 {
			break
		}
		if m.re.isLiteral {
			return span{from, from + len(m.re.prefix)}
		}
		if end := m.scanForward(automaton, s, span{from, len(s)}, endFilter{}); end >= 0 || !m.stopsWhenIdle {
			return span{from, end}
		}
	}
	return span{-1, -1}
}

// Find returns the start and end offsets of the first match in s at or after offset from, or nil.
// If withGroups is set, the offsets of each capture group follow, which are -1 for a group that took
// no part in the match. The result is valid until the next call.
func (m *Matcher) Find(ctx context.Context, s string, from int, withGroups bool) ([]int, error) {
	match := m.search(ctx, findEndAutomaton, s, from)
	if match.end < 0 {
		return nil, m.err
	}
	if !m.re.anchored && !m.re.isLiteral {
		match.start = m.scanBackward(findStartAutomaton, s, match, false)
	}
	offsets := m.offsets[:2]
	if offsets[0], offsets[1] = match.start, match.end; withGroups && m.re.groupCount > 0 {
		offsets = m.offsets
		m.dissect(s, match)
	}
	if m.err != nil {
		return nil, m.err
	}
	return offsets, nil
}

func (m *Matcher) isCanceled() bool {
	if m.err == nil {
		m.err = m.ctx.Err()
	}
	return m.err != nil
}

// buildTransitionOrStop is buildTransition, but leads to deadState after cancellation.
func (m *Matcher) buildTransitionOrStop(state, class int32) int32 {
	if m.isCanceled() {
		return deadState
	}
	return m.buildTransition(state, class)
}

// endFilter selects one of the positions at which an automaton accepts. The zero value selects the last.
type endFilter struct {
	takesFirst bool
	// needsMark excludes the positions that the preceding scanBackward did not mark.
	needsMark bool
	minOffset int
}

// scanForward runs an automaton from the start of within, and returns the position that filter selects, or -1.
func (m *Matcher) scanForward(automaton int32, s string, within span, filter endFilter) int {
	alphabet, selected := &m.re.alphabet, -1
	state := m.getInitialState(automaton, alphabet.kindAt(s, within.start-1))
	for offset := within.start; !m.isCanceled(); {
		for limit := min(within.end, offset+pollBytes); offset <= limit; {
			var class int32
			size := 1
			if offset < len(s) && s[offset] < utf8.RuneSelf {
				class = int32(alphabet.asciiClasses[s[offset]])
			} else {
				class, size = alphabet.classAfter(s, offset)
			}
			transition := m.transitions[state+class]
			if transition == unknownTransition {
				transition = m.buildTransitionOrStop(state, class)
			}
			if transition>>1 == state && size == 1 && (transition&1 == 0 || !filter.takesFirst && !filter.needsMark) {
				offset += m.countLoopPrefix(s[min(offset+1, limit):limit], transition)
			}
			if transition&1 != 0 && offset >= filter.minOffset && (!filter.needsMark || m.isMarked(within.end-offset)) {
				if selected = offset; filter.takesFirst {
					return selected
				}
			}
			if state = transition >> 1; state == deadState || offset+size > within.end {
				m.scanEnd = offset + size
				return selected
			}
			offset += size
		}
	}
	return -1
}

// scanBackward runs an automaton from the end of within, and returns the lowest position at which it
// accepts, or -1. If setsMarks is true, it marks every such position.
func (m *Matcher) scanBackward(automaton int32, s string, within span, setsMarks bool) int {
	alphabet, lowest := &m.re.alphabet, -1
	state := m.getInitialState(automaton, alphabet.kindAt(s, within.end))
	m.marks = m.marks[:0]
	for offset := within.end; !m.isCanceled(); {
		for limit := max(within.start, offset-pollBytes); offset >= limit; {
			var class int32
			size := 1
			if offset > 0 && s[offset-1] < utf8.RuneSelf {
				class = int32(alphabet.asciiClasses[s[offset-1]])
			} else {
				class, size = alphabet.classBefore(s, offset)
			}
			transition := m.transitions[state+class]
			if transition == unknownTransition {
				transition = m.buildTransitionOrStop(state, class)
			}
			runStart := offset
			if transition>>1 == state && size == 1 {
				offset -= m.countLoopSuffix(s[limit:max(offset-1, limit)], transition)
			}
			if transition&1 != 0 {
				if lowest = offset; setsMarks {
					m.setMarks(within.end-runStart, within.end-offset)
				}
			}
			if state = transition >> 1; state == deadState || offset-size < within.start {
				return lowest
			}
			offset -= size
		}
	}
	return -1
}

// countLoopPrefix counts the leading ASCII characters of s that take loop, a transition from a state to
// itself. Unlike a scan, it has no load that depends on the previous character.
func (m *Matcher) countLoopPrefix(s string, loop int32) (count int) {
	row, classes := m.transitions[loop>>1:], &m.re.alphabet.asciiClasses
	for count < len(s) && s[count] < utf8.RuneSelf && row[classes[s[count]]] == loop {
		count++
	}
	return count
}

// countLoopSuffix is countLoopPrefix for the trailing characters.
func (m *Matcher) countLoopSuffix(s string, loop int32) int {
	row, classes, last := m.transitions[loop>>1:], &m.re.alphabet.asciiClasses, len(s)-1
	for last >= 0 && s[last] < utf8.RuneSelf && row[classes[s[last]]] == loop {
		last--
	}
	return len(s) - 1 - last
}

// setMarks marks the distances from low to high, inclusive.
func (m *Matcher) setMarks(low, high int) {
	for len(m.marks) <= high>>6 {
		m.marks = append(m.marks, 0)
	}
	for ; low <= high; low = (low | 63) + 1 {
		m.marks[low>>6] |= math.MaxUint64 >> (63 - min(high-low, 63)) << (low & 63)
	}
}

func (m *Matcher) isMarked(distance int) bool {
	return distance>>6 < len(m.marks) && m.marks[distance>>6]>>(distance&63)&1 != 0
}
