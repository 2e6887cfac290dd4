package infer

import (
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/format/internal/formaterr"
)

// NumberFormat is the notation of a column's numbers.
type NumberFormat struct {
	// DecimalSeparator is '.', ',' or, if it is unknown, 0.
	DecimalSeparator byte
	// isAssumed is set if the separator is only the default, in which case 1,234 is not a number.
	isAssumed bool
}

// acceptedShapes returns the shapes that f reads as numbers, and those of them that are integers.
func (f NumberFormat) acceptedShapes() (numbers, integers shape) {
	numbers, integers = exponentShape|nonFiniteShape, integerShape|spaceGroupedShape
	switch {
	case f.DecimalSeparator == ',':
		numbers, integers = numbers|commaShape|ambiguousCommaShape, integers|pointGroupedShape|ambiguousPointShape
	case f.isAssumed:
		numbers |= pointShape | ambiguousPointShape
	case f.DecimalSeparator == '.':
		numbers, integers = numbers|pointShape|ambiguousPointShape, integers|commaGroupedShape|ambiguousCommaShape
	}
	return numbers | integers, integers
}

const decimalSeparatorHint = "Pass decimal_separator => ',' or decimal_separator => '.'"

// normalize rewrites a number in SQL's notation. It returns any other text unchanged.
func (f NumberFormat) normalize(text string) (string, error) {
	var n NumberLiteral
	if !n.Scan(text) {
		return text, nil
	}
	switch numbers, integers := f.acceptedShapes(); {
	case n.shape&^numbers != 0 && f.DecimalSeparator != 0 && !f.isAssumed:
		return "", formaterr.NewBadFormat(`"%s" is not a number with the decimal separator '%c'`, text, f.DecimalSeparator)
	case n.shape&^numbers != 0 && (f.isAssumed || n.shape&ambiguousShapes != 0):
		return "", newAmbiguousNumberError(text)
	case n.shape&integers&ambiguousShapes != 0:
		return n.sign + n.integerDigits + n.fractionDigits, nil
	default:
		return string(n.appendPlain(make([]byte, 0, 32))), nil
	}
}

func newAmbiguousNumberError(text string) error {
	return formaterr.NewBadFormat(`cannot tell decimals from thousands in "%s"`, text).WithHint(decimalSeparatorHint + ".")
}

// CheckTarget refuses a number such as 12.000 for an exact type with fewer than three decimals, unless the
// separator is given or proven: such a target makes the thousands reading as likely as the default one.
func (f NumberFormat) CheckTarget(text string, target column.Type) error {
	isExact := target.ID.IsInteger() || target.ID == column.Numeric
	if !f.isAssumed || !isExact || target.Scale >= 3 || !strings.Contains(text, ".") {
		return nil
	}
	var n NumberLiteral
	if n.Scan(strings.TrimSpace(text)) && n.shape == ambiguousPointShape {
		return newAmbiguousNumberError(text)
	}
	return nil
}

// FindProvenSeparator returns the only decimal separator that fits the column's values, or 0.
func (c *TypeCandidates) FindProvenSeparator() byte {
	proves := func(separator byte, decimals, grouped shape) bool {
		numbers, _ := NumberFormat{DecimalSeparator: separator}.acceptedShapes()
		return c.isOnly(numbers) && (c.shapes&decimals != 0 || c.shapes&grouped != 0 && c.provesGrouping)
	}
	switch {
	case proves('.', pointShape, commaGroupedShape):
		return '.'
	case proves(',', commaShape, pointGroupedShape):
		return ','
	default:
		return 0
	}
}

// InferNumberFormat returns the format for the columns that prove none of their own. allowsComma is false
// if 1,5 may be a list: the delimiter is no semicolon, and no column has a number such as 1.234,5.
func InferNumberFormat(delimiter byte, columns []TypeCandidates) (inferred NumberFormat, allowsComma bool) {
	var hasPoint, hasComma bool
	allowsComma = delimiter == ';'
	for i := range columns {
		separator := columns[i].FindProvenSeparator()
		hasPoint, hasComma = hasPoint || separator == '.', hasComma || separator == ','
		allowsComma = allowsComma || separator == ',' && columns[i].provesGrouping
	}
	switch {
	case hasPoint && !hasComma:
		inferred.DecimalSeparator = '.'
	case hasComma && !hasPoint && allowsComma:
		inferred.DecimalSeparator = ','
	case hasPoint == hasComma && !allowsComma:
		inferred = NumberFormat{DecimalSeparator: '.', isAssumed: true}
	}
	return inferred, allowsComma
}

// NormalizeNumber rewrites text, a value of the column that is known to be a number, in SQL's notation.
func (c *TypeCandidates) NormalizeNumber(text string, format NumberFormat) (string, error) {
	plainShapes := integerShape | floatShapes
	if format.DecimalSeparator == '.' {
		plainShapes |= pointShape | ambiguousPointShape
	}
	if !c.needsRewrite && c.isOnly(plainShapes) {
		return text, nil
	}
	if format.DecimalSeparator == 0 { // In a number, 1,5 is not a list.
		format.DecimalSeparator = c.FindProvenSeparator()
	}
	return format.normalize(text)
}
