package number

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// numberTemplate is a parsed format template of to_char or to_number, in the C locale.
type numberTemplate struct {
	// symbols are keywords in upper case, with "." for D and "," for G, or a quote and one character.
	symbols []string
	// integerDigits and decimals count the digits on each side of the decimal point.
	integerDigits, decimals int
	// zeroPaddedDigits is the number of integer digits that show a leading zero, and minDecimals the number of
	// decimals that show a trailing zero despite FM.
	zeroPaddedDigits, minDecimals int
	// signAfter says that an S follows the whole digits.
	signAfter bool
	// lowerOrdinal says that TH is spelled th.
	lowerOrdinal bool
}

var templateKeywords = []string{"9", "0", ".", ",", "D", "G", "EEEE", "FM", "L", "MI", "PL", "PR", "SG", "SP", "S", "TH", "B", "C", "RN", "V"}

func (p *numberTemplate) has(symbols ...string) bool {
	return slices.ContainsFunc(symbols, func(symbol string) bool { return slices.Contains(p.symbols, symbol) })
}

func parseTemplate(text string) (*numberTemplate, error) {
	p := &numberTemplate{}
	for quoted := false; text != ""; {
		at := slices.IndexFunc(templateKeywords, func(k string) bool {
			return strings.HasPrefix(text, k) || strings.HasPrefix(text, strings.ToLower(k))
		})
		switch {
		case text[0] == '"':
			quoted, text = !quoted, text[1:]
		case at >= 0 && !quoted:
			p.lowerOrdinal = p.lowerOrdinal || strings.HasPrefix(text, "th")
			if err := p.add(templateKeywords[at]); err != nil {
				return nil, err
			}
			text = text[len(templateKeywords[at]):]
		default:
			if len(text) > 1 && text[0] == '\\' && (quoted || text[1] == '"') {
				text = text[1:]
			}
			_, size := utf8.DecodeRuneInString(text)
			p.symbols, text = append(p.symbols, `"`+text[:size]), text[size:]
		}
	}
	if !p.has("EEEE") && (len(p.symbols) > 0 && p.integerDigits+p.decimals == 0 || p.has(".") && p.decimals == 0) {
		return nil, sqlerr.Unsupported("a number's format with no digit, or none after its point,")
	}
	return p, nil
}

func (p *numberTemplate) add(symbol string) error {
	symbol = strings.NewReplacer("D", ".", "SG", "SG", "G", ",").Replace(symbol)
	isDigit, isSign := symbol == "9" || symbol == "0", slices.Contains([]string{"S", "MI", "PL", "SG", "PR"}, symbol)
	switch {
	case slices.Contains([]string{"B", "C", "RN", "V", "SP"}, symbol):
		return sqlerr.Unsupported("the number pattern %s", symbol)
	case p.has("EEEE"), symbol == "EEEE" && p.has("FM", "S", "MI", "PL", "SG", "PR"), isDigit && p.has("PR"), symbol == "." && p.has("."),
		isSign && p.has("S"), (symbol == "S" || symbol == "PR") && p.has("MI", "PL", "SG"), symbol == "S" && p.has("PR"):
		return sqlerr.New(sqlerr.SyntaxError, "%q cannot follow what is before it in a number's format", symbol)
	case isSign && p.has("PR"):
		return sqlerr.Unsupported("a sign after PR in a number's format")
	case isDigit && p.has("."):
		if p.decimals++; symbol == "0" {
			p.minDecimals = p.decimals
		}
	case isDigit:
		if p.integerDigits, p.signAfter = p.integerDigits+1, false; symbol == "0" || p.zeroPaddedDigits > 0 {
			p.zeroPaddedDigits++
		}
	case symbol == "S":
		p.signAfter = true
	}
	p.symbols = append(p.symbols, symbol)
	return nil
}
