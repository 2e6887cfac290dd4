package codegen

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/wide"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
	"github.com/gsqld/gsqld/planner/valuerange"
)

// mergeOp is an Op of lib/group.cuh.
type mergeOp string

const (
	opAdd      mergeOp = "ADD"
	opAddFloat mergeOp = "ADD_FLOAT"
	opMax      mergeOp = "MAX"
	opOr       mergeOp = "OR"
	opXor      mergeOp = "XOR"
	// An opInPlace word is written directly to the group table, so it has no partial state.
	opInPlace mergeOp = "IN_PLACE"
)

// noInput is the input index of a word that counts all rows.
const noInput = -1

// stateWord is one 64-bit word of an aggregate state.
type stateWord struct {
	op mergeOp
	// inputIndex is the pipeline output that updates the word, unless that is NULL.
	inputIndex int
	// emitUpdate adds v to the lvalue target. It is nil for the word that a hash table owns.
	emitUpdate func(k *kernelBuilder, v value, target string)
}

type (
	// operandFormatter returns what the input v contributes to a word.
	operandFormatter func(v value) string
	// resultFormatter returns an aggregate's result, given a pointer to the state.
	resultFormatter func(k *kernelBuilder, state string) string
	// finalizer is a resultFormatter that also handles an empty input.
	finalizer func(k *kernelBuilder, state string) value
)

// aggregateState lays out the aggregates of a stage as zero-initialised 64-bit words, each updated by
// one atomic operation.
type aggregateState struct {
	inputs  []ColumnProperties
	hasKeys bool
	// rowBits bounds the bit length of the row count, and so determines the width of a sum's limbs.
	rowBits int
	words   []stateWord
	// countWords maps an input index to the word that counts its values.
	countWords map[int]int
	// finalizers has an entry for each aggregate.
	finalizers []finalizer
}

// newAggregateState reserves the first word for the hash table if hashed is set. Otherwise the first
// word is a row count or a positive sum, so that it is not zero for any group.
func newAggregateState(sink *physical.Aggregate, inputs []ColumnProperties, rowBits int, hashed bool) *aggregateState {
	s := &aggregateState{inputs: inputs, hasKeys: len(sink.Keys) > 0, rowBits: rowBits, countWords: map[int]int{}}
	if hashed {
		s.appendWord(stateWord{op: opInPlace})
	}
	exprs := aggregateInputs(sink)
	for i, aggregate := range sink.Aggregates {
		inputIndex := noInput
		if aggregate.Arg != nil {
			// Equal arguments share their count.
			inputIndex = slices.IndexFunc(exprs, func(e expr.Expr) bool { return e == aggregate.Arg || expr.Equal(e, aggregate.Arg) })
		}
		if i == 0 && !hashed && !s.isPositiveSum(aggregate, inputIndex) {
			s.addCount(noInput)
		}
		s.finalizers = append(s.finalizers, s.addAggregate(aggregate, inputIndex))
	}
	if len(s.words) == 0 {
		s.addCount(noInput)
	}
	return s
}

// isPositiveSum reports whether aggregate is a sum of one limb to which every row adds a positive value.
func (s *aggregateState) isPositiveSum(aggregate expr.Aggregate, inputIndex int) bool {
	if aggregate.Op != expr.Sum {
		return false
	}
	arg := s.inputs[inputIndex]
	return arg.Type.ID.IsExact() && !arg.Nullable && arg.Range.Min.Sign() > 0 && arg.Range.Max.BitLen() <= s.limbBits()
}

func (s *aggregateState) limbBits() int { return 63 - s.rowBits }

// formatOps returns the words' operations as a template argument list.
func (s *aggregateState) formatOps() string {
	names := make([]string, len(s.words))
	for w, word := range s.words {
		names[w] = string(word.op)
	}
	return strings.Join(names, ", ")
}

// mergeableWords yields the index and operation of each word that has partial states.
func (s *aggregateState) mergeableWords() iter.Seq2[int, mergeOp] {
	return func(yield func(int, mergeOp) bool) {
		for w, word := range s.words {
			if word.op != opInPlace && !yield(w, word.op) {
				return
			}
		}
	}
}

// emitUpdate adds one row's inputs to the state that locate addresses.
func (s *aggregateState) emitUpdate(k *kernelBuilder, inputs []value, locate wordLocator) {
	for w, word := range s.words {
		arg := value{isNull: alwaysFalse}
		if word.emitUpdate == nil {
			continue
		} else if word.inputIndex != noInput {
			arg = inputs[word.inputIndex]
		}
		k.src.emitIf(not(arg.isNull), func() { word.emitUpdate(k, arg, locate(w)) })
	}
}

// appendWord returns the index of the new word.
func (s *aggregateState) appendWord(word stateWord) int {
	s.words = append(s.words, word)
	return len(s.words) - 1
}

func (s *aggregateState) addMergeableWord(op mergeOp, inputIndex int, formatOperand operandFormatter) int {
	return s.appendWord(stateWord{op, inputIndex, func(k *kernelBuilder, v value, target string) {
		k.src.emit("update_aggregate<%s>(%s, %s);", op, target, formatOperand(v))
	}})
}

// addCount returns the word that counts the non-NULL values of an input, and adds it on first use.
func (s *aggregateState) addCount(inputIndex int) int {
	if inputIndex != noInput && !s.inputs[inputIndex].Nullable {
		inputIndex = noInput
	}
	if _, ok := s.countWords[inputIndex]; !ok {
		s.countWords[inputIndex] = s.addMergeableWord(opAdd, inputIndex, func(value) string { return "1" })
	}
	return s.countWords[inputIndex]
}

func (s *aggregateState) addAggregate(aggregate expr.Aggregate, inputIndex int) finalizer {
	result := TypeProperties(aggregate.Column.T, false)
	if aggregate.Op == expr.Count {
		result.Range = valuerange.OfCount(1 << s.rowBits)
		w := s.addCount(inputIndex)
		return func(k *kernelBuilder, state string) value {
			return defineValue(k, result, alwaysFalse, "%s[%d]", state, w)
		}
	}
	var formatResult resultFormatter
	switch arg := s.inputs[inputIndex]; {
	case aggregate.Op == expr.BitOr:
		formatResult = s.addBitwise(inputIndex, opOr)
	case aggregate.Op == expr.BitXor:
		formatResult = s.addBitwise(inputIndex, opXor)
	case aggregate.Op != expr.Sum:
		if arg.Type.ID.IsExact() {
			result.Range = arg.Range
		}
		formatResult = s.addExtremum(inputIndex, aggregate.Op == expr.Max)
	case arg.Type.ID == column.Interval:
		formatResult = s.addIntervalSum(inputIndex)
	case arg.Type.Physical() == column.PhysicalFloat64:
		formatResult = s.addFloatSum(inputIndex)
	default:
		formatResult, result.Range = s.addExactSum(inputIndex, "%s", arg.Range, validSumRange(result.Type), "FAULT_SUM_OUT_OF_RANGE")
	}
	// Every group has a row, unless there are no keys.
	if !s.inputs[inputIndex].Nullable && s.hasKeys {
		return func(k *kernelBuilder, state string) value {
			return defineValue(k, result, alwaysFalse, "%s", formatResult(k, state))
		}
	}
	count := s.addCount(inputIndex)
	return func(k *kernelBuilder, state string) value {
		return defineValue(k, result, k.src.declareConst("bool", "%s[%d] == 0", state, count), "%s", formatResult(k, state))
	}
}

// validSumRange returns the range outside which a sum of type t overflows.
func validSumRange(t column.Type) column.Range {
	if t.ID != column.Numeric {
		return t.Range()
	}
	largest := wide.Pow10(column.MaxDigits).Sub(wide.From64(1))
	return column.Range{Min: largest.Neg(), Max: largest}
}

// addExactSum sums, in limbs, the field that fieldFormat extracts from an input. The field lies in
// fieldRange, and a total outside validRange raises fault. It also returns the range of the total.
func (s *aggregateState) addExactSum(inputIndex int, fieldFormat string, fieldRange, validRange column.Range, fault string) (resultFormatter, column.Range) {
	limbBits, valueBits := s.limbBits(), max(fieldRange.Min.BitLen(), fieldRange.Max.BitLen(), 1)
	var limbWords []int
	for shift := 0; shift < valueBits; shift += limbBits {
		limbWords = append(limbWords, s.addMergeableWord(opAdd, inputIndex, func(v value) string {
			limb := fmt.Sprintf("(Word)((%s)%s >> %d)", integerType(max(4, fieldRange.Width())), fmt.Sprintf(fieldFormat, v.code), shift)
			if shift+limbBits < valueBits {
				limb += fmt.Sprintf(" & %dULL", uint64(1)<<limbBits-1)
			}
			return limb
		}))
	}
	formatResult := func(k *kernelBuilder, state string) string {
		var limbs []string
		for _, w := range limbWords {
			limbs = append(limbs, fmt.Sprintf("%s[%d]", state, w))
		}
		return fmt.Sprintf("add_limbs(ctx, %s, {%s}, %d, %s, %s)",
			fault, strings.Join(limbs, ", "), limbBits, k.params.bindInt128(validRange.Min), k.params.bindInt128(validRange.Max))
	}
	if total, ok := valuerange.OfSum(fieldRange, 1<<s.rowBits); ok && validRange.Contains(total) {
		return formatResult, total
	}
	return formatResult, validRange
}

func (s *aggregateState) addIntervalSum(inputIndex int) resultFormatter {
	addField := func(fieldFormat string, t column.Type) resultFormatter {
		formatResult, _ := s.addExactSum(inputIndex, fieldFormat, t.Range(), t.Range(), "FAULT_INTERVAL_SUM")
		return formatResult
	}
	months := addField("span_months(%s)", column.Int4.Type())
	days := addField("span_days(%s)", column.Int4.Type())
	micros := addField("span_micros(%s)", column.Int8.Type())
	return func(k *kernelBuilder, state string) string {
		return fmt.Sprintf("span_pack(%s, %s, %s)", months(k, state), days(k, state), micros(k, state))
	}
}

// addFloatSum also records whether any input was not finite. If none was, a total that is not finite
// has overflowed.
func (s *aggregateState) addFloatSum(inputIndex int) resultFormatter {
	total := s.addMergeableWord(opAddFloat, inputIndex, func(v value) string { return fmt.Sprintf("float_bits(%s)", v.code) })
	sawNonFinite := s.appendWord(stateWord{opInPlace, inputIndex, func(k *kernelBuilder, v value, target string) {
		k.src.emit("if (!is_finite_float(%s)) %s = 1;", v.code, target)
	}})
	return func(_ *kernelBuilder, state string) string {
		return fmt.Sprintf("finalize_float_sum(ctx, %[1]s[%d], %[1]s[%[3]d])", state, total, sawNonFinite)
	}
}

func (s *aggregateState) addBitwise(inputIndex int, op mergeOp) resultFormatter {
	w := s.addMergeableWord(op, inputIndex, func(v value) string { return "(i64)" + v.code })
	return func(_ *kernelBuilder, state string) string { return fmt.Sprintf("(i64)%s[%d]", state, w) }
}

// isBoxed reports whether values are too wide for an order-preserving encoding in one word.
func isBoxed(p ColumnProperties) bool {
	return p.Type.Physical() == column.PhysicalString || p.Width() > 8
}

// addExtremum keeps the largest normalized key, complemented for a minimum, or a pointer to a boxed value.
func (s *aggregateState) addExtremum(inputIndex int, isMax bool) resultFormatter {
	arg := s.inputs[inputIndex]
	complement, comparison := "~", "<"
	if isMax {
		complement, comparison = "", ">"
	}
	if isBoxed(arg) {
		boxed := TypeProperties(arg.Type, false)
		w := s.appendWord(stateWord{opInPlace, inputIndex, func(k *kernelBuilder, v value, target string) {
			k.src.emit("update_boxed_extremum<%s>(ctx, %s, %s, [&](%[1]s v) { return %[4]s; }, [](%[1]s a, %[1]s b) { return %[5]s(a, b) %s 0; });",
				boxed.registerType(), target, v.decode(k).code, formatRetained(k, boxed, "v"), comparatorName(boxed), comparison)
		}})
		return func(_ *kernelBuilder, state string) string {
			return fmt.Sprintf("unbox<%s>(%s[%d])", boxed.registerType(), state, w)
		}
	}
	encode, decode := "%snormalize_i64(%s)", "(i64)(%s%s[%d] ^ SIGN)"
	if arg.Type.Physical() == column.PhysicalFloat64 {
		encode, decode = "%snormalize_float(%s)", "denormalize_float(%s%s[%d])"
	}
	w := s.addMergeableWord(opMax, inputIndex, func(v value) string { return fmt.Sprintf(encode, complement, v.code) })
	return func(_ *kernelBuilder, state string) string { return fmt.Sprintf(decode, complement, state, w) }
}
