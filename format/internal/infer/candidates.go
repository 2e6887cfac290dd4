// Package infer chooses SQL types for the untyped values of text files.
//
// TypeCandidates is a mergeable summary of a column, so parts of a file can be summarized in parallel. An
// inferred type holds every digit of every value; failing that, the type is text.
package infer

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/format/internal/formaterr"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// shape is a set of notations for values.
type shape uint16

const (
	integerShape        shape = 1 << iota // 12
	pointShape                            // 1.5, 1,234.5
	commaShape                            // 1,5, 1.234,5
	ambiguousPointShape                   // 1.234, where the point may group thousands
	ambiguousCommaShape                   // 1,234
	pointGroupedShape                     // 1.234.567
	commaGroupedShape                     // 1,234,567
	spaceGroupedShape                     // 1 234, 1'234
	exponentShape                         // 1e3, together with the shape of the mantissa
	nonFiniteShape                        // NaN, Infinity
	boolShape
	dateShape
	timestampShape
	zonedShape
	TextShape

	ambiguousShapes = ambiguousPointShape | ambiguousCommaShape
	groupedShapes   = pointGroupedShape | commaGroupedShape | spaceGroupedShape
	floatShapes     = exponentShape | nonFiniteShape
	numberShapes    = integerShape | pointShape | commaShape | ambiguousShapes | groupedShapes | floatShapes
	timeShapes      = dateShape | timestampShape | zonedShape
)

const (
	// maxExactScale is the largest scale that is not assumed to come from printing a float.
	maxExactScale = 9
	// maxFloatIntegerDigits is the length of the longest integer that a float prints without an exponent.
	maxFloatIntegerDigits = 15
)

// TypeCandidates summarizes the values of a column, to find the types that hold all of them.
type TypeCandidates struct {
	shapes shape
	// integerDigits and scale are the most digits before and after the decimal separator. scale leaves out
	// the ambiguous shapes; see getScale.
	integerDigits, scale int
	// ValueCount counts the values that are not blank.
	ValueCount int64
	// sum adds up the numbers, except for the two ambiguous shapes, which are added up as decimals.
	sum, ambiguousPointSum, ambiguousCommaSum float64
	// maxMagnitude is the largest absolute value, and nonzeroCount counts the numbers other than 0.
	maxMagnitude float64
	nonzeroCount int64

	exceedsInt8, exceedsFloat8, hasLongInteger bool
	// provesGrouping and needsRewrite are set if they are for any NumberLiteral.
	provesGrouping, needsRewrite bool
	// yearLast is set by any date that needs a dateOrder, and the others by a date that excludes one.
	yearLast, notDayFirst, notMonthFirst bool
}

func (c *TypeCandidates) Merge(other *TypeCandidates) {
	c.shapes |= other.shapes
	c.integerDigits, c.scale = max(c.integerDigits, other.integerDigits), max(c.scale, other.scale)
	c.ValueCount, c.nonzeroCount = c.ValueCount+other.ValueCount, c.nonzeroCount+other.nonzeroCount
	c.sum, c.maxMagnitude = c.sum+other.sum, max(c.maxMagnitude, other.maxMagnitude)
	c.ambiguousPointSum += other.ambiguousPointSum
	c.ambiguousCommaSum += other.ambiguousCommaSum
	c.exceedsInt8, c.exceedsFloat8 = c.exceedsInt8 || other.exceedsInt8, c.exceedsFloat8 || other.exceedsFloat8
	c.hasLongInteger, c.provesGrouping = c.hasLongInteger || other.hasLongInteger, c.provesGrouping || other.provesGrouping
	c.needsRewrite, c.yearLast = c.needsRewrite || other.needsRewrite, c.yearLast || other.yearLast
	c.notDayFirst, c.notMonthFirst = c.notDayFirst || other.notDayFirst, c.notMonthFirst || other.notMonthFirst
}

// AddValue adds a value that is not NULL. A blank one is ignored.
func (c *TypeCandidates) AddValue(text string) {
	if text = strings.TrimSpace(text); text == "" {
		return
	}
	if c.ValueCount++; c.shapes&TextShape != 0 {
		return
	}
	var number NumberLiteral
	switch {
	case number.Scan(text):
		c.addNumber(&number)
	case len(text) > len("-infinity"):
		c.addDate(text)
	default:
		switch strings.ToLower(text) {
		case "true", "false":
			c.shapes |= boolShape
		case "nan", "inf", "-inf", "infinity", "-infinity":
			c.shapes |= nonFiniteShape
		default:
			c.addDate(text)
		}
	}
}

// AddNonFiniteFloat adds NaN or an infinity that, unlike the word in a CSV file, is certainly a float.
func (c *TypeCandidates) AddNonFiniteFloat() { c.shapes |= floatShapes }

// AddString adds a string of a typed format. It may be a date or a timestamp, but never a number.
func (c *TypeCandidates) AddString(text string) {
	if c.shapes&TextShape == 0 {
		c.shapes |= classifyTimestamp(text)
	}
}

// addNumber treats a leading zero or plus sign as text: postcodes and telephone numbers must keep theirs.
func (c *TypeCandidates) addNumber(n *NumberLiteral) {
	digitCount := len(n.integerDigits)
	if n.sign == "+" || digitCount > 1 && n.integerDigits[0] == '0' {
		c.shapes |= TextShape
		return
	}
	c.shapes |= n.shape
	c.integerDigits = max(c.integerDigits, digitCount+n.exponent)
	c.provesGrouping, c.needsRewrite = c.provesGrouping || n.provesGrouping, c.needsRewrite || n.needsRewrite
	c.exceedsFloat8 = c.exceedsFloat8 || !n.FitsFloat(64)
	if digitCount > maxFloatIntegerDigits && n.shape&floatShapes == 0 {
		_, err := strconv.ParseInt(n.sign+n.integerDigits, 10, 64)
		c.hasLongInteger, c.exceedsInt8 = true, c.exceedsInt8 || err != nil
	}
	value := n.approximateFloat()
	c.maxMagnitude, c.nonzeroCount = max(c.maxMagnitude, math.Abs(value)), c.nonzeroCount+column.BoolInt(value != 0)
	switch n.shape {
	case ambiguousPointShape:
		c.ambiguousPointSum += value
	case ambiguousCommaShape:
		c.ambiguousCommaSum += value
	default:
		c.sum, c.scale = c.sum+value, max(c.scale, len(n.fractionDigits)-n.exponent)
	}
}

// getScale returns the most decimals of any value, if those of the ambiguous shapes in decimals have three.
func (c *TypeCandidates) getScale(decimals shape) int {
	if c.shapes&decimals&ambiguousShapes != 0 {
		return max(c.scale, 3)
	}
	return c.scale
}

func CanParse(kind column.TypeID, s string) bool {
	_, err := pgcodec.Parse(kind.Type(), s, time.UTC)
	return err == nil
}

func (c *TypeCandidates) isOnly(shapes shape) bool { return c.shapes != 0 && c.shapes&^shapes == 0 }

// GetFamily returns the group of shapes that holds all of the values, or TextShape.
func (c *TypeCandidates) GetFamily() shape {
	for _, family := range [...]shape{numberShapes, timeShapes, boolShape} {
		if c.isOnly(family) {
			return family
		}
	}
	return TextShape
}

// InferType returns a type that holds every digit of every value. Failing that, it is text.
func (c *TypeCandidates) InferType(format NumberFormat, order DateOrder) column.Type {
	switch {
	case c.yearLast && order == UnknownOrder:
		return column.Text.Type()
	case c.isOnly(boolShape):
		return column.Bool.Type()
	case c.isOnly(dateShape):
		return column.Date.Type()
	case c.isOnly(dateShape | timestampShape):
		return column.Timestamp.Type()
	case c.isOnly(zonedShape):
		return column.TimestampTZ.Type()
	default:
		return c.inferNumberType(format)
	}
}

// inferNumberType gives decimals no declared precision, since numeric(p,s) would round the values of a later
// write to the scale of this file. A dump declares such a column as bare numeric, so the values must fit that.
func (c *TypeCandidates) inferNumberType(format NumberFormat) column.Type {
	numbers, integers := format.acceptedShapes()
	scale := c.getScale(^integers)
	mixesSeparators := c.shapes&spaceGroupedShape != 0 && c.shapes&groupedShapes != spaceGroupedShape
	mayBeIdentifiers := c.isOnly(groupedShapes) && !c.provesGrouping
	fitsNumeric := c.shapes&nonFiniteShape == 0 && c.integerDigits+scale <= column.MaxDigits
	prefersFloat := (c.shapes&floatShapes != 0 || scale > maxExactScale) && !c.hasLongInteger
	switch {
	case !c.isOnly(numbers), c.isOnly(nonFiniteShape), mixesSeparators, mayBeIdentifiers:
		return column.Text.Type()
	case c.isOnly(integers) && !c.exceedsInt8:
		return column.Int8.Type()
	case !c.exceedsFloat8 && (prefersFloat || !fitsNumeric && !c.isOnly(integers)):
		return column.Float8.Type()
	case !fitsNumeric:
		return column.Text.Type()
	case scale <= column.QuotientScale && c.integerDigits <= column.MaxDigits-column.QuotientScale:
		return column.NumericType(0, scale)
	default:
		return column.NumericType(column.MaxDigits, scale)
	}
}

// ParseValue parses a value of a column whose type was inferred from it. That needs no time zone: a
// column is timestamptz only if each of its values has an offset.
func ParseValue(inferred column.Type, text string) (column.Value, error) {
	if inferred.ID == column.Timestamp || inferred.ID == column.TimestampTZ {
		text = TruncateToMicroseconds(text)
	}
	return pgcodec.Parse(inferred, text, time.UTC)
}

// IsTyped reports whether the values are all numbers, all dates and timestamps, or all booleans. The words
// NaN and Infinity alone are not.
func (c *TypeCandidates) IsTyped() bool {
	return c.GetFamily() != TextShape && c.shapes != nonFiniteShape
}

// IsEmpty reports whether no value has been added.
func (c *TypeCandidates) IsEmpty() bool { return c.shapes == 0 }

// CheckAmbiguity fails if the values of column name have two valid readings under format and givenOrder.
func (c *TypeCandidates) CheckAmbiguity(name string, format NumberFormat, givenOrder DateOrder) *sqlerr.Error {
	const keepTextHint = ", or all_varchar => true to keep the text."
	switch {
	case givenOrder == UnknownOrder && c.isOnly(timeShapes) && c.yearLast && !c.notDayFirst && !c.notMonthFirst:
		return formaterr.NewBadFormat(`cannot tell whether the day or the month comes first in column "%s"`, name).WithHint(dateOrderHint + keepTextHint)
	case format.DecimalSeparator == 0 && c.shapes&ambiguousShapes != 0 && c.isOnly(integerShape|ambiguousShapes):
		return formaterr.NewBadFormat(`cannot tell decimals from thousands in column "%s"`, name).WithHint(decimalSeparatorHint + keepTextHint)
	default:
		return nil
	}
}
