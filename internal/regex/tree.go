package regex

import (
	"slices"
	"strings"
	"unicode/utf8"
)

type operator uint8

const (
	opChars operator = iota
	opAssertion
	// opSequence has exactly two children if it has captures.
	opSequence
	opAlternation
	// opRepeat has a minCount of 0 if it has captures.
	opRepeat
	// opGroup is a pair of parentheses. Its group is 0 if it does not capture.
	opGroup
)

// traits are the properties of a subexpression that determine how a match is divided.
type traits uint8

const (
	prefersLongest traits = 1 << iota
	prefersShortest
	// hasMixedPreference marks a subexpression that contains both preferences.
	hasMixedPreference
	hasCaptures

	preferenceMask = prefersLongest | prefersShortest
)

// combineTraits returns the traits of a subexpression with two operands. The first preference wins.
func combineTraits(first, second traits) traits {
	union := first | second
	if union&preferenceMask == preferenceMask {
		return union&^preferenceMask | first&preferenceMask | hasMixedPreference
	}
	return union
}

// unbounded is the maxCount of * and +. variableWidth is the width of a subexpression whose matches differ in length.
const unbounded, variableWidth = -1, -1

// expr is a node of the syntax tree.
type expr struct {
	op                 operator
	traits             traits
	assertion          assertion
	chars              charSet
	children           []*expr
	minCount, maxCount int32
	group              int32
	// nfa.addExpr sets the rest. states is one copy of the subexpression, and width its length in characters.
	states    interval
	width     int32
	lookahead lookahead
}

func newSequence(t traits, children ...*expr) *expr {
	return &expr{op: opSequence, traits: t, children: children}
}

// quantifier is a repetition count. The preference of {n} and of an absent quantifier is 0.
type quantifier struct {
	minCount, maxCount int32
	preference         traits
}

// applyTo returns the repetition of atom.
func (q quantifier) applyTo(atom *expr) *expr {
	combined := combineTraits(q.preference, atom.traits)
	repeat := &expr{op: opRepeat, traits: combined, children: []*expr{atom}, minCount: q.minCount, maxCount: q.maxCount}
	switch {
	case q.minCount == 1 && q.maxCount == 1 && (q.preference == 0 || combined&hasMixedPreference == 0):
		return atom
	case q.minCount == 0 || atom.traits&hasCaptures == 0:
		return repeat
	}
	// Only the last iteration captures, so x{m,n} is divided as x{m-1,n-1} followed by x.
	repeat.traits &= preferenceMask
	repeat.minCount, repeat.maxCount = q.minCount-1, max(q.maxCount-1, unbounded)
	return newSequence(combined, repeat, atom)
}

// quantifiedAtom is an element of a branch.
type quantifiedAtom struct {
	atom       *expr
	quantifier quantifier
}

// newBranch concatenates atoms. Adjacent atoms with no captures and no conflicting preferences form one
// run, which takes its share of a match as a unit. Every other atom takes its share alone.
func newBranch(atoms []quantifiedAtom) *expr {
	type segment struct {
		expr   *expr
		traits traits
	}
	segments := make([]segment, 0, 8)
	var run *expr
	for _, a := range atoms {
		e, atomTraits := a.quantifier.applyTo(a.atom), combineTraits(a.quantifier.preference, a.atom.traits)
		if a.quantifier.maxCount == 0 {
			e, atomTraits = newSequence(0), 0
		}
		combined := atomTraits
		if run != nil {
			combined = combineTraits(run.traits, atomTraits)
		}
		if combined&^preferenceMask != 0 {
			segments, run = append(segments, segment{e, atomTraits}), nil
			continue
		}
		if run == nil {
			run = newSequence(0)
			segments = append(segments, segment{expr: run})
		}
		run.children, run.traits = append(run.children, e), combined
		segments[len(segments)-1].traits = combined
	}
	if len(segments) == 0 {
		return newSequence(0)
	}
	branch := segments[len(segments)-1].expr
	for _, s := range slices.Backward(segments[:len(segments)-1]) {
		branch = newSequence(combineTraits(s.traits, branch.traits), s.expr, branch)
	}
	return branch
}

// appendPrefix writes the literal text that starts every match of e, and reports whether that is all of e.
func (e *expr) appendPrefix(prefix *strings.Builder) (complete bool) {
	switch {
	case e.op == opChars && len(e.chars) == 1 && e.chars[0].low == e.chars[0].high && utf8.ValidRune(e.chars[0].low):
		prefix.WriteRune(e.chars[0].low)
		return true
	case e.op == opSequence || e.op == opGroup:
		return !slices.ContainsFunc(e.children, func(child *expr) bool { return !child.appendPrefix(prefix) })
	default:
		return false
	}
}

// isAnchored reports whether every match of e is known to start at the start of the text.
func (e *expr) isAnchored() bool {
	switch e.op {
	case opAssertion:
		return e.assertion == textStart
	case opAlternation:
		return !slices.ContainsFunc(e.children, func(child *expr) bool { return !child.isAnchored() })
	case opSequence, opGroup:
		return slices.ContainsFunc(e.children, (*expr).isAnchored)
	default:
		return false
	}
}
