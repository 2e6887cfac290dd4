// Package regex matches PostgreSQL's advanced regular expressions in the C locale. It selects the
// match and the capture groups that PostgreSQL selects.
//
//	pattern → syntax tree → NFA ─────────→ lazy DFA → Matcher
//	               └→ dissection nodes ─────────────────┘ └→ Table, for kernels
//
// Every subexpression prefers the longest or the shortest match. A search finds the leftmost match
// whose length the whole pattern prefers. Dissection then divides that match top-down: each node
// assigns spans to its children, and no choice is revisited.
//
// There is one NFA, in which each subexpression is an interval of states. An automaton is such an
// interval and a direction. All automata share one flat transition table, so a search and a dissection
// only read integer arrays and write one span per node and one bit per byte of the text.
package regex

import (
	"slices"
	"strings"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// Options are the flags of a pattern.
type Options struct {
	IgnoreCase bool
	// Literal makes every character of the pattern match itself.
	Literal bool
	// Expanded ignores white space and # comments in the pattern.
	Expanded bool
	// LineAnchors lets ^ and $ match at each line. ExcludeNewline keeps . and [^…] from matching a newline.
	LineAnchors, ExcludeNewline bool
}

// SetFlag applies one of PostgreSQL's option letters, and reports whether flag is one.
func (o *Options) SetFlag(flag rune) (known bool, _ error) {
	switch flag {
	case 'i', 'c':
		o.IgnoreCase = flag == 'i'
	case 'm', 'n', 'p', 'w', 's':
		o.LineAnchors, o.ExcludeNewline = flag != 'p' && flag != 's', flag != 'w' && flag != 's'
	case 'q':
		o.Literal = true
	case 'x', 't':
		o.Expanded = flag == 'x'
	case 'b', 'e':
		return true, sqlerr.Unsupported("the regular expression option %q", string(flag))
	default:
		return false, nil
	}
	return true, nil
}

// Regexp is a compiled pattern. It is immutable.
type Regexp struct {
	nfa      nfa
	alphabet alphabet
	automata []automaton
	// nodes is the dissection tree in preorder.
	nodes      []node
	groupCount int
	// anchored is set if a match can start only at the start of the text.
	anchored bool
	// prefix starts every match. If isLiteral is set, it is the whole match.
	prefix    string
	isLiteral bool
}

// The first automata of every Regexp, which cover the whole pattern.
const (
	testAutomaton = iota
	findEndAutomaton
	findStartAutomaton
)

// Compile parses pattern. Its time and memory are bounded by len(pattern) and maxNFAStates.
func Compile(pattern string, options Options) (*Regexp, error) {
	tree, groupCount, err := parsePattern(pattern, options)
	if err != nil {
		return nil, err
	}
	re := &Regexp{groupCount: groupCount}
	capacity := min(2*len(pattern)+2, 128)
	re.nfa = nfa{make([]nfaState, 1, capacity), make([]epsilonEdge, 0, 2*capacity), make([]charSet, 0, capacity/2)}
	if re.nfa.addExpr(tree); re.nfa.isFull() {
		return nil, errTooComplex
	}
	re.alphabet = newAlphabet(&re.nfa)
	var prefix strings.Builder
	re.isLiteral = tree.appendPrefix(&prefix)
	re.prefix, re.anchored = prefix.String(), tree.isAnchored()

	findEnd := searchLongest
	if tree.traits&prefersShortest != 0 {
		findEnd = searchShortest
	}
	re.automata = []automaton{
		testAutomaton:      {tree.states, forward, searchAny},
		findEndAutomaton:   {tree.states, forward, findEnd},
		findStartAutomaton: {tree.states, backward, anchoredAtOrigin},
	}
	nodeCapacity := min(5*groupCount+1, 128)
	re.nodes, re.automata = make([]node, 0, nodeCapacity), slices.Grow(re.automata, 2*nodeCapacity)
	re.addNode(tree)
	return re, nil
}

// GroupCount returns the number of capture groups.
func (re *Regexp) GroupCount() int { return re.groupCount }

var errTooComplex = newSyntaxError("regular expression is too complex")

func newSyntaxError(reason string) error {
	return sqlerr.New(sqlerr.InvalidRegularExpression, "invalid regular expression: %s", reason)
}
