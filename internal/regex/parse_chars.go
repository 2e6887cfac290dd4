package regex

import (
	"strings"
	"unicode/utf8"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

var (
	assertionEscapes = map[byte]assertion{
		'A': textStart, 'Z': textEnd, 'm': wordStart, 'M': wordEnd, 'y': wordStart | wordEnd, 'Y': ^(wordStart | wordEnd),
	}
	classEscapes = map[byte]charSet{
		'd': digits, 's': spaces, 'w': wordChars, 'D': digits.complement(), 'S': spaces.complement(), 'W': wordChars.complement(),
	}
	charEscapes = map[rune]rune{'a': '\a', 'b': '\b', 'B': '\\', 'e': 0x1B, 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v'}
)

const invalidEscape = `invalid escape \ sequence`

// parseClassEscape reads the letter of an escape such as \d. It returns nil if the escape is of another kind.
func (p *parser) parseClassEscape() charSet {
	if p.rest == "" || classEscapes[p.rest[0]] == nil {
		return nil
	}
	return classEscapes[byte(p.readRune())]
}

// parseCharEscape reads what follows the backslash of an escape that denotes one character.
func (p *parser) parseCharEscape() rune {
	if p.peekIn(digits) {
		return p.parseOctalEscape()
	}
	if p.rest != "" && !p.peekIn(letters) {
		return p.readRune()
	}
	switch c := p.readRune(); {
	case c == 'c' && p.rest != "":
		return p.readRune() & 0x1F
	case c == 'u':
		return p.parseCodePoint(16, 4, 4)
	case c == 'U':
		return p.parseCodePoint(16, 8, 8)
	case c == 'x':
		return p.parseCodePoint(16, 1, 255)
	case charEscapes[c] != 0:
		return charEscapes[c]
	default:
		p.failSyntax(invalidEscape)
		return 0
	}
}

// parseOctalEscape reads an escape that starts with a digit, which may instead be a back-reference.
func (p *parser) parseOctalEscape() rune {
	if start := p.rest; start[0] != '0' {
		switch number := p.parseCodePoint(10, 1, 9); {
		case int(number) <= p.groupCount:
			p.fail(sqlerr.Unsupported("a back-reference in a regular expression"))
		case number < 10:
			p.failSyntax("invalid backreference number")
		default:
			p.rest = start
		}
	}
	if p.peekIn(charSet{{'4', '7'}}) { // A third digit would exceed one byte.
		return p.parseCodePoint(8, 1, 2)
	}
	return p.parseCodePoint(8, 1, 3)
}

func (p *parser) parseCodePoint(base, minDigits, maxDigits int) rune {
	var code uint32
	digitCount := 0
	for ; digitCount < maxDigits && p.peekIn(hexDigits); digitCount++ {
		digit := strings.IndexByte("0123456789abcdef"[:base], p.rest[0]|' ')
		if digit < 0 {
			break
		}
		code, p.rest = code*uint32(base)+uint32(digit), p.rest[1:]
	}
	if digitCount < minDigits || code > maxCodePoint {
		p.failSyntax(invalidEscape)
		return 0
	}
	return rune(code)
}

// parseBracket reads what follows the opening bracket of a bracket expression.
func (p *parser) parseBracket() charSet {
	var chars charSet
	negated := p.consume("^")
	for first := true; p.err == nil && (first || !p.consume("]")); first = false {
		if !first && p.atRangeOperator() {
			p.failSyntax(invalidRange)
		}
		low, class := p.parseBracketElement()
		high := low
		if class == nil && p.atRangeOperator() {
			p.consume("-")
			if high, class = p.parseBracketElement(); class != nil || high < low {
				p.failSyntax(invalidRange)
			}
		}
		if class == nil {
			class = charSet{{low, high}}
		}
		chars = append(chars, class...)
		p.countAtom()
	}
	if chars = p.applyCase(chars); negated {
		return p.negateChars(chars)
	}
	return chars
}

const invalidRange = "invalid character range"

func (p *parser) atRangeOperator() bool {
	return strings.HasPrefix(p.rest, "-") && !strings.HasPrefix(p.rest, "-]")
}

// parseBracketElement reads either a character or a class, which cannot be the end of a range.
func (p *parser) parseBracketElement() (c rune, class charSet) {
	switch {
	case p.rest == "":
		p.failSyntax(unbalancedBrackets)
	case p.consume("[:"):
		if class = namedClasses[p.readName(":]")]; class == nil {
			p.failSyntax("invalid character class")
		}
	case p.consume("[."):
		c = p.parseCollatingElement(".]")
	case p.consume("[="):
		c = p.parseCollatingElement("=]")
		class = charSet{{c, c}}
	case !p.consume(`\`):
		c = p.readRune()
	default:
		if class = p.parseClassEscape(); class == nil {
			c = p.parseCharEscape()
		}
	}
	return c, class
}

const unbalancedBrackets = "brackets [] not balanced"

func (p *parser) readName(terminator string) (name string) {
	var found bool
	if name, p.rest, found = strings.Cut(p.rest, terminator); !found {
		p.failSyntax(unbalancedBrackets)
	}
	return name
}

func (p *parser) parseCollatingElement(terminator string) rune {
	name := p.readName(terminator)
	c, size := utf8.DecodeRuneInString(name)
	if name == "" {
		p.failSyntax("invalid collating element")
	} else if size < len(name) {
		p.fail(sqlerr.Unsupported("the collating element %q in a regular expression", name))
	}
	return c
}

// applyCase normalizes chars and, under IgnoreCase, adds the other case of its ASCII letters.
func (p *parser) applyCase(chars charSet) charSet {
	if p.options.IgnoreCase {
		for _, r := range chars {
			for _, alphabet := range letters {
				if low, high := max(r.low, alphabet.low), min(r.high, alphabet.high); low <= high {
					chars = append(chars, charRange{low ^ ' ', high ^ ' '})
				}
			}
		}
	}
	return chars.normalize()
}

func (p *parser) negateChars(chars charSet) charSet {
	if p.options.ExcludeNewline {
		chars = append(chars, charRange{'\n', '\n'}).normalize()
	}
	return chars.complement()
}
