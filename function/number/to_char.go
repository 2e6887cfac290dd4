package number

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/internal/wide"
)

// formatOverloads are to_char and to_number, which run only on the CPU.
func formatOverloads() []function.Overload {
	var overloads []function.Overload
	for _, kind := range []column.TypeID{column.Int4, column.Int8, column.Numeric, column.Float4, column.Float8} {
		overloads = append(overloads, declare(buildToChar, []column.TypeID{kind, column.Text}, "to_char")...)
	}
	return append(overloads, declare(buildToNumber, repeatParam(2, column.Text), "to_number")...)
}

// newTemplateBody returns a body that calls row with the parsed template of the second argument.
func newTemplateBody(row func(p *numberTemplate, v column.Value, out *column.Vector, i int) error) function.Body {
	return func(args []*column.Vector, out *column.Vector) (err error) {
		var p *numberTemplate
		for i, text := range args[1].Strings {
			if i == 0 || text != args[1].Strings[i-1] {
				p, err = parseTemplate(text)
			}
			if err == nil {
				err = row(p, args[0].Value(i), out, i)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

func buildToChar([]function.Arg) *function.Function {
	return &function.Function{Result: column.Text.Type(), CanFail: true, Eval: newTemplateBody(func(p *numberTemplate, v column.Value, out *column.Vector, i int) error {
		switch {
		case !isFinite(v.Float):
			return sqlerr.Unsupported("to_char of NaN or infinity")
		case p.has("EEEE"):
			out.Strings[i] = p.formatScientific(v)
		default:
			out.Strings[i] = p.format(decimalDigits(v, p.decimals))
		}
		return nil
	})}
}

// asFraction returns an integer or a numeric as a fraction.
func asFraction(v column.Value) *big.Rat {
	return new(big.Rat).SetFrac(v.Int128.Add(wide.From64(v.Int)).Big(), wide.Pow10(int(v.Type.Scale)).Big())
}

// decimalDigits rounds v to decimals places. A float is limited to 6 or 15 significant digits.
func decimalDigits(v column.Value, decimals int) (negative bool, whole, fraction string) {
	var text string
	if v.Type.Physical() == column.PhysicalFloat64 {
		significantDigits := map[column.TypeID]int{column.Float4: 6, column.Float8: 15}[v.Type.ID]
		decimals = min(decimals, max(significantDigits-len(strconv.FormatFloat(max(v.Float, -v.Float), 'f', 0, 64)), 0))
		text = strconv.FormatFloat(v.Float, 'f', decimals, 64)
	} else if text = asFraction(v).FloatString(decimals); strings.Trim(text, "-0.") == "" {
		text = strings.TrimPrefix(text, "-")
	}
	text, negative = strings.CutPrefix(text, "-")
	whole, fraction, _ = strings.Cut(text, ".")
	return negative, whole, fraction
}

func (p *numberTemplate) formatScientific(v column.Value) string {
	if v.Type.ID == column.Int8 { // PostgreSQL formats a bigint as a numeric, and an integer as a float.
		v.Int128, v.Int = wide.From64(v.Int), 0
	} else if v.Type.ID != column.Numeric {
		return fmt.Sprintf("% .*e", p.decimals, v.Float+float64(v.Int))
	}
	exponent := 0
	if !v.Int128.IsZero() {
		exponent = len(v.Int128.Abs().String()) - 1 - int(v.Type.Scale)
		v.Type.Scale += uint8(exponent)
	}
	mantissa := asFraction(v).FloatString(p.decimals)
	if mantissa[0] != '-' {
		mantissa = " " + mantissa
	}
	return fmt.Sprintf("%se%+03d", mantissa, exponent)
}

// formatDigits returns the character of each digit position and of the point, without the sign. A suppressed
// leading zero is a space, and the result ends with a float's last significant digit.
func (p *numberTemplate) formatDigits(whole, fraction string) string {
	hasPoint := fraction != ""
	if len(whole) > p.integerDigits {
		whole, fraction, hasPoint = strings.Repeat("#", p.integerDigits), strings.Repeat("#", len(fraction)), true
	}
	if kept := min(p.minDecimals, len(fraction)); p.has("FM") {
		fraction = fraction[:kept] + strings.TrimRight(fraction[kept:], "0")
	}
	if whole == "0" && fraction != "" {
		whole = ""
	}
	cells := strings.Repeat(" ", p.integerDigits-max(len(whole), p.zeroPaddedDigits)) + strings.Repeat("0", max(p.zeroPaddedDigits-len(whole), 0)) + whole
	if hasPoint && p.has(".") {
		return cells + "." + fraction
	}
	return cells
}

// getSignAffixes returns what stands right before and right after the digits.
func (p *numberTemplate) getSignAffixes(negative bool) (before, after string) {
	switch sign := signOf(negative); {
	case p.has("S") && p.signAfter:
		return "", sign
	case p.has("S"):
		return sign, ""
	case p.has("MI", "SG"):
		return "", ""
	case p.has("PR") && negative:
		return "<", ">"
	case p.has("PR"):
		return " ", " "
	case negative:
		return "-", ""
	default:
		return " ", ""
	}
}

func signOf(negative bool) string { return [...]string{"+", "-"}[column.BoolInt(negative)] }

func (p *numberTemplate) format(negative bool, whole, fraction string) string {
	var out strings.Builder
	compact, cells, at := p.has("FM"), p.formatDigits(whole, fraction), 0
	pad := func(s string) {
		if !compact || s != " " {
			out.WriteString(s)
		}
	}
	before, after := p.getSignAffixes(negative)
	first := len(cells) - len(strings.TrimLeft(cells, " "))
	for _, symbol := range p.symbols {
		switch {
		case symbol[0] == '"':
			out.WriteString(symbol[1:])
		case slices.Contains([]string{"9", "0", "."}, symbol) && at < len(cells):
			if at == first {
				pad(before)
			}
			pad(cells[at : at+1])
			if at++; at == len(cells) {
				pad(after)
			}
		case slices.Contains([]string{"9", "0", "."}, symbol) && (!compact || !strings.Contains(cells, ".") || symbol == "0"):
			return out.String()
		case symbol == "," && at > first:
			out.WriteByte(',')
		case symbol == "SG", symbol == "MI" && negative, symbol == "PL" && !negative:
			out.WriteString(signOf(negative))
		case symbol == ",", symbol == "MI", symbol == "PL":
			pad(" ")
		case symbol == "L":
			out.WriteByte(' ')
		case symbol == "TH" && !negative && !p.has(".") && len(whole) <= p.integerDigits:
			out.WriteString(ordinalSuffix(whole, p.lowerOrdinal))
		}
	}
	return out.String()
}

func ordinalSuffix(digits string, lower bool) string {
	last := int(digits[len(digits)-1] - '0')
	if last > 3 || strings.HasSuffix(digits[:len(digits)-1], "1") {
		last = 0
	}
	suffix := [...]string{"TH", "ST", "ND", "RD"}[last]
	if lower {
		return strings.ToLower(suffix)
	}
	return suffix
}
