package infer

import (
	"math"
	"strings"
	"unicode"

	"github.com/gsqld/gsqld/internal/sliceutil"
)

// A data row can equal the sum of the rows above it by coincidence. IsTotalRow estimates the probability
// of that coincidence, and multiplies it by a factor for each piece of other evidence. The constants are
// heuristic; TestTotalRow in package csv has the cases that they separate.
const (
	// maxCoincidence is the estimate below which a row is a total.
	maxCoincidence = 0.02
	// blankFactor applies if the row lacks a value that every other row has.
	blankFactor = 0.01
	// sequenceFactor applies if the row continues an identifier, a date or another sequence.
	sequenceFactor = 20
	// unlabelledFactor applies if the row has neither a label nor such a blank.
	unlabelledFactor = 20
	// progressionCoincidence is the estimate for x, 2x, 3x, which is both a sum and a sequence.
	progressionCoincidence = 0.5
	// derivedColumnCount is how many numeric columns may hold averages or ratios at no cost.
	derivedColumnCount = 2
	// maxRoundingError bounds the effect of rounded addends, relative to the total.
	maxRoundingError = 0.05
	// floatError bounds the error of float64 sums, relative to the result.
	floatError = 1e-11
)

// ColumnTail describes one column of a row that may be a total.
type ColumnTail struct {
	// Body summarizes all the rows above that row.
	Body *TypeCandidates
	// Previous has the values of the last few of them, and Last the row's own. NULL is empty.
	Previous []string
	Last     string
}

// IsTotalRow reports whether a row is the total of the rowCount rows above it. It uses no word of any language.
func IsTotalRow(columns []ColumnTail, rowCount int64) bool {
	var sumCount, mismatchCount int
	var hasSingleAddend, hasLabel, hasTypeBreak, hasBlank, hasSequence bool
	coincidence := 1.0
	for _, c := range columns {
		switch last := Summarize(c.Last); {
		case last.IsEmpty():
			hasBlank = hasBlank || c.Body.ValueCount == rowCount
		case last.GetFamily() == TextShape:
			hasTypeBreak = hasTypeBreak || c.Body.IsTyped()
			hasLabel = hasLabel || c.hasNewLabel()
		case last.isOnly(timeShapes):
			hasSequence = hasSequence || c.Body.isOnly(timeShapes) && c.Last != c.Previous[len(c.Previous)-1]
		case last.HasNumbers() && c.Body.HasNumbers():
			switch probability, step := c.matchSum(); {
			case step == 1 || step != 0 && probability == 0:
				hasSequence = true
			case probability == 0:
				mismatchCount++
			case c.Body.nonzeroCount < 2:
				hasSingleAddend = true
			case step != 0:
				sumCount, coincidence = sumCount+1, coincidence*progressionCoincidence
			default:
				sumCount, coincidence = sumCount+1, coincidence*probability
			}
		}
	}
	if sumCount == 0 || hasTypeBreak {
		return hasTypeBreak && (sumCount > 0 || hasSingleAddend) || hasSingleAddend && hasBlank && rowCount == 1
	}
	// In a wide file, any sumCount of the numeric columns could have matched: a binomial coefficient.
	for i := 1; i <= sumCount; i++ {
		coincidence *= float64(max(mismatchCount-derivedColumnCount, 0)+i) / float64(i)
	}
	if hasSequence {
		coincidence *= sequenceFactor
	}
	if hasBlank {
		coincidence *= blankFactor
	} else if !hasLabel {
		coincidence *= unlabelledFactor
	}
	return coincidence < maxCoincidence
}

// Summarize returns the summary of a single value.
func Summarize(text string) *TypeCandidates {
	var c TypeCandidates
	c.AddValue(text)
	return &c
}

// HasNumbers reports whether there are values, and all of them are numbers.
func (c *TypeCandidates) HasNumbers() bool { return c.isOnly(numberShapes) }

// hasNewLabel reports whether Last differs from the value above it in more than its digits, as Q3 does not from Q2.
func (c ColumnTail) hasNewLabel() bool {
	return strings.TrimFunc(c.Last, unicode.IsDigit) != strings.TrimFunc(c.Previous[len(c.Previous)-1], unicode.IsDigit)
}

// matchSum returns the probability that a data value comes as close to the column's sum as Last does, or 0
// if Last is not that sum under either decimal separator. step is the common difference of Previous and
// Last, or 0 if they have none.
func (c ColumnTail) matchSum() (probability, step float64) {
	for _, reading := range [...]struct {
		decimals                 shape
		pointFactor, commaFactor float64
	}{{ambiguousPointShape, 1, 1000}, {ambiguousCommaShape, 1000, 1}} {
		getSum := func(c *TypeCandidates) float64 {
			return c.sum + c.ambiguousPointSum*reading.pointFactor + c.ambiguousCommaSum*reading.commaFactor
		}
		total := getSum(Summarize(c.Last))
		values := append(sliceutil.Map(c.Previous, func(text string) float64 { return getSum(Summarize(text)) }), total)
		step = findCommonDifference(values)
		sum, addendCount := getSum(c.Body), float64(c.Body.nonzeroCount)
		lastDigit := math.Pow10(-c.Body.getScale(reading.decimals))
		probability = c.estimateCoincidence(values, sum, addendCount, lastDigit)
		if probability == 0 && addendCount >= 4 { // Subtotals double the sum, and take up to half of the rows.
			probability = c.estimateCoincidence(values, sum/2, addendCount/2-1, lastDigit)
		}
		if probability > 0 {
			break
		}
	}
	return probability, step
}

// estimateCoincidence is matchSum's probability for the last of values. It is higher for small or round
// values, for few addends, and for a sum that matches only after rounding. lastDigit is the value of a unit in
// the column's last decimal.
func (c ColumnTail) estimateCoincidence(values []float64, sum, addendCount, lastDigit float64) float64 {
	total := values[len(values)-1]
	size, difference := math.Abs(total), math.Abs(sum-total)
	tolerance := min((addendCount+1)/2*lastDigit, size*maxRoundingError)
	if addendCount < 2 {
		tolerance = 0
	}
	if !(difference < tolerance+size*floatError) { // Also if size is 0 or not finite.
		return 0
	}
	unit := findCommonUnit(values, lastDigit)
	candidateCount := 2*difference/unit + 1
	probability := min(candidateCount*candidateCount*unit/size, 1)
	if size > c.Body.maxMagnitude { // Data is rarely as large as the sum of many values.
		probability /= addendCount * addendCount
	}
	return max(probability, math.SmallestNonzeroFloat64)
}

// findCommonUnit returns the greatest power of ten, at least lastDigit, that divides all of values. The last
// value is finite and not 0.
func findCommonUnit(values []float64, lastDigit float64) float64 {
	unit := math.Pow10(int(math.Log10(math.Abs(values[len(values)-1]))))
	for _, value := range values {
		for unit > lastDigit && math.Abs(math.Remainder(value, unit)) > math.Abs(value)*floatError {
			unit /= 10
		}
	}
	return unit
}

// findCommonDifference returns the step of an arithmetic progression of three or more values, or else 0.
func findCommonDifference(values []float64) float64 {
	if len(values) < 3 {
		return 0
	}
	step := values[1] - values[0]
	for i := 2; i < len(values); i++ {
		if math.Abs(values[i]-values[i-1]-step) > math.Abs(values[i])*floatError {
			return 0
		}
	}
	return step
}
