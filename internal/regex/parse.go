package regex

import (
	"strings"
	"unicode/utf8"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

const (
	maxRepeatCount = 255
	maxGroupDepth  = 1000
)

// parser is a recursive descent parser. After an error, rest is empty, so every loop ends.
type parser struct {
	options                      Options
	rest                         string
	groupCount, atomCount, depth int
	err                          error
}

func parsePattern(pattern string, options Options) (tree *expr, groupCount int, _ error) {
	p := parser{options: options, rest: pattern}
	if !options.Literal {
		p.parseEmbeddedOptions()
	} else if options.Expanded || options.LineAnchors || options.ExcludeNewline {
		p.failSyntax("invalid argument to regex function")
	}
	if tree = p.parseAlternation(); p.rest != "" {
		p.failSyntax("parentheses () not balanced")
	}
	return tree, p.groupCount, p.err
}

func (p *parser) fail(err error) {
	if p.rest = ""; p.err == nil {
		p.err = err
	}
}

func (p *parser) failSyntax(reason string) { p.fail(newSyntaxError(reason)) }

// countAtom bounds the size of the syntax tree.
func (p *parser) countAtom() {
	if p.atomCount++; p.atomCount > maxNFAStates {
		p.fail(errTooComplex)
	}
}

// consume skips prefix if the input starts with it.
func (p *parser) consume(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

// peekIn reports whether the next byte is in set.
func (p *parser) peekIn(set charSet) bool { return p.rest != "" && set.contains(rune(p.rest[0])) }

func (p *parser) readRune() rune {
	c, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return c
}

func (p *parser) parseEmbeddedOptions() {
	if p.consume("***=") {
		p.options.Literal = true
		return
	}
	p.consume("***:")
	if len(p.rest) < 3 || p.rest[:2] != "(?" || !letters.contains(rune(p.rest[2])) {
		return
	}
	for p.consume("(?"); !p.consume(")") && p.err == nil; {
		if known, err := p.options.SetFlag(p.readRune()); !known {
			p.failSyntax("invalid embedded option")
		} else if err != nil {
			p.fail(err)
		}
	}
}

// skipExpandedSpace skips the white space and the comments of the expanded syntax.
func (p *parser) skipExpandedSpace() {
	for p.options.Expanded {
		if p.rest = strings.TrimLeft(p.rest, " \t\n\v\f\r"); !p.consume("#") {
			return
		}
		_, p.rest, _ = strings.Cut(p.rest, "\n")
	}
}

// skipIgnored skips all that may precede a token.
func (p *parser) skipIgnored() {
	for p.skipExpandedSpace(); p.consume("(?#"); p.skipExpandedSpace() {
		_, p.rest, _ = strings.Cut(p.rest, ")")
	}
}

func (p *parser) parseAlternation() *expr {
	branches := []*expr{p.parseBranch()}
	for p.consume("|") {
		branches = append(branches, p.parseBranch())
	}
	if len(branches) == 1 {
		return branches[0]
	}
	alternation := &expr{op: opAlternation, traits: prefersLongest, children: branches}
	for _, branch := range branches {
		alternation.traits = combineTraits(alternation.traits, branch.traits)
	}
	return alternation
}

func (p *parser) parseBranch() *expr {
	atoms := make([]quantifiedAtom, 0, 16)
	for {
		if !p.options.Literal {
			p.skipIgnored()
		}
		a := quantifiedAtom{quantifier: quantifier{minCount: 1, maxCount: 1}}
		switch p.countAtom(); {
		case p.rest == "" || !p.options.Literal && (p.rest[0] == '|' || p.rest[0] == ')'):
			return newBranch(atoms)
		case p.options.Literal:
			a.atom = p.newLiteral(p.readRune())
		default:
			if a.atom = p.parseAtom(); a.atom.op != opAssertion {
				p.skipIgnored()
				p.parseQuantifier(&a.quantifier)
			}
		}
		atoms = append(atoms, a)
	}
}

// parseQuantifier reads a quantifier into q, and reports whether there is one.
func (p *parser) parseQuantifier(q *quantifier) bool {
	switch start := p.rest; {
	case p.consume("*"):
		*q = quantifier{0, unbounded, prefersLongest}
	case p.consume("+"):
		*q = quantifier{1, unbounded, prefersLongest}
	case p.consume("?"):
		*q = quantifier{0, 1, prefersLongest}
	case p.consume("{"):
		if p.skipExpandedSpace(); !p.peekIn(digits) {
			p.rest = start
			return false
		}
		*q = p.parseBound()
	default:
		return false
	}
	if p.consume("?") && q.preference != 0 {
		q.preference = prefersShortest
	}
	return true
}

// parseBound reads what follows the brace of {m}, {m,} or {m,n}.
func (p *parser) parseBound() (q quantifier) {
	q.minCount = p.parseCount()
	if q.maxCount = q.minCount; p.consume(",") {
		q.maxCount, q.preference = unbounded, prefersLongest
		if p.skipExpandedSpace(); p.peekIn(digits) {
			q.maxCount = p.parseCount()
		}
	}
	if p.rest == "" {
		p.failSyntax("braces {} not balanced")
	} else if !p.consume("}") || max(q.minCount, q.maxCount) > maxRepeatCount || q.maxCount != unbounded && q.minCount > q.maxCount {
		p.failSyntax("invalid repetition count(s)")
	}
	return q
}

func (p *parser) parseCount() (count int32) {
	for ; p.peekIn(digits) && count <= maxRepeatCount; p.skipExpandedSpace() {
		count = 10*count + p.readRune() - '0'
	}
	return count
}

func (p *parser) parseAtom() *expr {
	switch {
	case p.parseQuantifier(new(quantifier)):
		p.failSyntax("quantifier operand invalid")
		return newSequence(0)
	case p.consume("("):
		return p.parseGroup()
	case p.consume("^"):
		return p.newAnchor(textStart, lineStart)
	case p.consume("$"):
		return p.newAnchor(textEnd, lineEnd)
	case p.consume("[[:<:]]"):
		return &expr{op: opAssertion, assertion: wordStart}
	case p.consume("[[:>:]]"):
		return &expr{op: opAssertion, assertion: wordEnd}
	case p.consume("["):
		return &expr{chars: p.parseBracket()}
	case p.consume("."):
		return &expr{chars: p.negateChars(nil)}
	case !p.consume(`\`):
		return p.newLiteral(p.readRune())
	}
	if p.rest != "" && assertionEscapes[p.rest[0]] != 0 {
		return &expr{op: opAssertion, assertion: assertionEscapes[byte(p.readRune())]}
	}
	if class := p.parseClassEscape(); class != nil {
		return &expr{chars: class}
	}
	return p.newLiteral(p.parseCharEscape())
}

func (p *parser) newAnchor(ofText, ofLine assertion) *expr {
	if p.options.LineAnchors {
		return &expr{op: opAssertion, assertion: ofLine}
	}
	return &expr{op: opAssertion, assertion: ofText}
}

func (p *parser) newLiteral(c rune) *expr { return &expr{chars: p.applyCase(charSet{{c, c}})} }

// parseGroup reads what follows an opening parenthesis.
func (p *parser) parseGroup() *expr {
	if p.consume("?=") || p.consume("?!") || p.consume("?<=") || p.consume("?<!") {
		p.fail(sqlerr.Unsupported("lookahead or lookbehind in a regular expression"))
	}
	group := &expr{op: opGroup}
	if !p.consume("?:") {
		p.groupCount++
		group.group, group.traits = int32(p.groupCount), hasCaptures
	}
	if p.depth++; p.depth > maxGroupDepth {
		p.fail(errTooComplex)
	}
	group.children = []*expr{p.parseAlternation()}
	group.traits |= group.children[0].traits
	if p.depth--; !p.consume(")") {
		p.failSyntax("parentheses () not balanced")
	}
	return group
}
