package aggregate

import (
	"math"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/encoding"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/exec/cpu/eval"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/planner/expr"
)

// keyEncoder encodes some of the group keys as one digit of a mixed-radix code. Rows with the same
// digit are equal in those keys.
type keyEncoder interface {
	// prepareBatch returns the exclusive upper bound on the current rows' digits, or 0 if they cannot be
	// encoded. renumbered is true if the digits' meaning has changed since the previous batch.
	prepareBatch() (radix uint64, renumbered bool, err error)
	// appendDigits sets codes[i] to codes[i]*radix plus the digit of row i.
	appendDigits(codes []uint64)
}

// compileKeys returns evaluators of keys for the rows of misses, which is derived from input. encoders
// covers all keys for the rows of input, or is nil if some key cannot be encoded.
func compileKeys(keys []expr.Assignment, input, misses *eval.DataChunk, newBuildSideEncoder func(*eval.Slot) *buildSideEncoder,
) (evaluators []eval.Evaluator, encoders []keyEncoder) {
	// A build side gets an encoder if a non-integer key comes from it. That encoder takes all its keys.
	buildSideEncoders := map[*column.Batch]*buildSideEncoder{}
	// determinants[k] is the column that determines key k, or nil.
	determinants := make([]*eval.Slot, len(keys))
	isString := make([]bool, len(keys))
	for k, key := range keys {
		determinant := eval.UnderlyingColumn(key.Value)
		if determinant == nil {
			determinant = eval.SoleStringColumn(key.Value)
		}
		if determinant == nil {
			continue
		}
		determinants[k], isString[k] = input.Slot(determinant), determinant.T.Physical() == column.PhysicalString
		if rows, _ := determinants[k].BuildSide(); rows != nil && buildSideEncoders[rows] == nil && determinant.T.Physical() != column.PhysicalInt64 {
			buildSideEncoders[rows] = newBuildSideEncoder(determinants[k])
			encoders = append(encoders, buildSideEncoders[rows])
		}
	}
	allEncoded := true
	for k, key := range keys {
		var buildRows *column.Batch
		var buildValues *column.Vector
		if determinants[k] != nil {
			buildRows, buildValues = determinants[k].BuildSide()
		}
		switch encoder, physicalType := buildSideEncoders[buildRows], key.Column.T.Physical(); {
		case encoder != nil:
			encoder.keys = append(encoder.keys, buildValues)
		case isString[k]:
			encoders = append(encoders, &dictionaryEncoder{reader: eval.NewDictionaryReader(determinants[k])})
		case physicalType == column.PhysicalInt64 || physicalType == column.PhysicalInt128:
			// The key may be volatile, so the encoder and the table share one evaluation.
			evaluate := eval.Memoize(input, eval.Compile(input, key.Value))
			encoders = append(encoders, &integerEncoder{evaluate: evaluate, low: math.MaxInt64, high: math.MinInt64})
			evaluators = append(evaluators, eval.Restrict(misses, evaluate, key.Column.T))
			continue
		default:
			_, isConstant := key.Value.(*expr.Const)
			allEncoded = allEncoded && isConstant
		}
		evaluators = append(evaluators, eval.Compile(misses, key.Value))
	}
	if !allEncoded {
		encoders = nil
	}
	return evaluators, encoders
}

// dictionaryEncoder uses a string's dictionary code as its digit.
type dictionaryEncoder struct {
	reader eval.DictionaryReader
	block  *encoding.Block
	radix  uint64
}

func (e *dictionaryEncoder) prepareBatch() (radix uint64, renumbered bool, err error) {
	block := e.reader.Block()
	if renumbered, e.block, e.radix = block != e.block, block, 0; block != nil {
		e.radix = uint64(block.StoredStringCount() + 1)
	}
	return e.radix, renumbered, nil
}

func (e *dictionaryEncoder) appendDigits(codes []uint64) {
	radix := e.radix
	for i, digit := range e.reader.ReadCodes()[:len(codes)] {
		codes[i] = codes[i]*radix + uint64(digit)
	}
}

// integerEncoder is frame-of-reference encoding: the digit is value-low+1, or 0 for NULL.
type integerEncoder struct {
	evaluate eval.Evaluator
	// low and high bound the values seen so far.
	low, high int64
	// values is the current batch. integers is values.Ints, or narrowed if the key has 128 bits.
	values             *column.Vector
	integers, narrowed []int64
}

func (e *integerEncoder) prepareBatch() (radix uint64, renumbered bool, err error) {
	if e.values, err = e.evaluate(); err != nil {
		return 0, false, err
	}
	if e.integers = e.values.Ints; len(e.values.Int128s) > 0 && !e.narrowValues() {
		return 0, false, nil
	}
	low, high, nulls := e.low, e.high, e.values.Nulls
	for i, value := range e.integers {
		if (value < low || value > high) && (i >= len(nulls) || !nulls[i]) {
			low, high = min(low, value), max(high, value)
		}
	}
	renumbered, e.low, e.high = low != e.low || high != e.high, low, high
	return e.radix(), renumbered, nil
}

// narrowValues converts 128-bit values to integers, and reports whether they all fit.
func (e *integerEncoder) narrowValues() bool {
	e.narrowed = sliceutil.Resize(e.narrowed, len(e.values.Int128s))
	for i, value := range e.values.Int128s {
		narrowed, fits := value.Int64()
		if !fits && !e.values.IsNull(i) {
			return false
		}
		e.narrowed[i] = narrowed
	}
	e.integers = e.narrowed
	return true
}

func (e *integerEncoder) radix() uint64 {
	switch span := uint64(e.high - e.low); {
	case e.low > e.high:
		return 1
	case span >= math.MaxUint64-1:
		return 0
	default:
		return span + 2
	}
}

func (e *integerEncoder) appendDigits(codes []uint64) {
	radix, base, nulls := e.radix(), e.low-1, e.values.Nulls
	for i, value := range e.integers[:len(codes)] {
		digit := uint64(value - base)
		if i < len(nulls) {
			digit &= uint64(vecops.BoolToInt(nulls[i]) - 1)
		}
		codes[i] = codes[i]*radix + digit
	}
}
