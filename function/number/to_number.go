package number

import (
	"strings"
	"unicode/utf8"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// buildToNumber builds to_number. The result has the scale of a constant template, and is otherwise an
// unconstrained numeric.
func buildToNumber(args []function.Arg) *function.Function {
	t := column.Numeric.Type()
	if constant := args[1].Const; constant != nil {
		if p, err := parseTemplate(constant.Str); err == nil {
			t = column.NumericType(0, min(p.decimals, column.MaxDigits))
		}
	}
	read := func(p *numberTemplate, text column.Value, out *column.Vector, i int) error {
		switch {
		case len(p.symbols) == 0:
			out.SetNull(i)
			return nil
		case p.has("EEEE"):
			return sqlerr.Unsupported("reading the pattern EEEE")
		}
		r := numberReader{numberTemplate: p, rest: text.Str}
		r.read()
		if whole, _, _ := strings.Cut(r.digits, "."); len(strings.TrimLeft(whole, "0")) > p.integerDigits {
			return sqlerr.New(sqlerr.NumericValueOutOfRange, "numeric field overflow")
		}
		v, err := pgcodec.Parse(t, r.sign+r.digits, nil)
		out.Int128s[i] = v.Int128
		return err
	}
	return &function.Function{Result: t, CanFail: true, CanReturnNull: true, Eval: newTemplateBody(read)}
}

// numberReader is as lenient as PostgreSQL: a template symbol skips an input character that does not match it.
type numberReader struct {
	*numberTemplate
	rest         string
	sign, digits string
}

func (r *numberReader) startsWithAny(set string) bool {
	return r.rest != "" && strings.IndexByte(set, r.rest[0]) >= 0
}

func (r *numberReader) skip() {
	_, size := utf8.DecodeRuneInString(r.rest)
	r.rest = r.rest[size:]
}

// skipText skips one character that could be no part of a number.
func (r *numberReader) skipText() {
	if !r.startsWithAny("0123456789.,+-") {
		r.skip()
	}
}

func (r *numberReader) takeSign(set string) bool {
	found := r.startsWithAny(set)
	if found {
		r.sign, r.rest = signOf(r.rest[0] != '+'), r.rest[1:]
	}
	return found
}

func (r *numberReader) read() {
	for _, symbol := range r.symbols {
		switch {
		case symbol == "9", symbol == "0", symbol == ".":
			r.readDigit(symbol)
		case symbol[0] == '"', symbol == "," && r.startsWithAny(",") && !r.has("FM"):
			r.skip()
		case symbol == "MI" && !r.takeSign("-"), symbol == "PL" && !r.takeSign("+"), symbol == "SG" && !r.takeSign("+-"), symbol == "L":
			r.skipText()
		case symbol == "TH" && !r.has(".") && r.sign != "-":
			r.skipText()
			r.skipText()
		}
	}
}

func (r *numberReader) readDigit(symbol string) {
	r.rest = strings.TrimPrefix(r.rest, " ")
	if r.sign == "" && symbol != "." && strings.Trim(r.digits, ".") == "" && !r.takeSign("+-") && r.has("PR") {
		r.takeSign("<")
	}
	_, fraction, afterPoint := strings.Cut(r.digits, ".")
	isDigit := r.startsWithAny("0123456789")
	if isDigit && afterPoint && len(fraction) == r.decimals {
		r.skip()
		return
	}
	taken := isDigit || r.has(".") && !afterPoint && r.startsWithAny(".")
	if taken {
		r.digits += r.rest[:1]
	}
	expectsSign := r.sign == "" && strings.Trim(r.digits, ".") != ""
	if expectsSign && !taken && r.has("MI", "PL", "SG") && r.takeSign("+-") {
		return
	}
	if r.rest = r.rest[min(1, len(r.rest)):]; expectsSign && taken && r.has("S") {
		r.takeSign("+-")
	}
}
