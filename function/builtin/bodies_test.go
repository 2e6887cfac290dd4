package builtin

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/function/number"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/internal/wide"
)

// testCase is a resolved function with sample rows, and the Go body's outcome for each.
type testCase struct {
	*function.Function
	rows     [][]column.Value
	outcomes []outcome
}

// outcome is a value or an error's code.
type outcome struct {
	value column.Value
	code  sqlerr.Code
}

func formatValue(v column.Value) string {
	return fmt.Sprintf("%q::%s", pgcodec.AppendText(nil, v, time.UTC), v.Type)
}

func (o outcome) String() string {
	if o.code != "" {
		return "error " + string(o.code)
	}
	return formatValue(o.value)
}

func (s *testCase) describe(row int) string {
	var args []string
	for _, v := range s.rows[row] {
		args = append(args, formatValue(v))
	}
	return fmt.Sprintf("%s%v", s.Name, args)
}

const rowsPerTestCase = 400

// buildTestCases resolves every overload for the sample types and constants, and every cast, in UTC, in a zone
// with daylight saving time and in one with a fixed offset.
func buildTestCases(t *testing.T) []*testCase {
	dstZone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	var all []*testCase
	seen := map[string]bool{}
	add := func(f *function.Function, constants []*column.Value) {
		key := fmt.Sprintf("%#v %#v %t %s %s %s", f.Args, f.Result, f.CanFail, f.Device, f.Unchecked, f.DeviceData)
		if !seen[key] && !f.Volatile && f.Device != "" {
			seen[key] = true
			all = append(all, newTestCase(f, constants))
		}
	}
	for _, zone := range []*time.Location{time.UTC, dstZone, time.FixedZone("", 19800)} {
		resolveAll(&function.Env{Zone: zone, Now: time.Unix(1e9, 0)}, add)
	}
	return all
}

func resolveAll(env *function.Env, add func(*function.Function, []*column.Value)) {
	for _, overload := range Overloads() {
		if env.Zone != time.UTC && !slices.Contains(overload.Params, column.TimestampTZ) && overload.Name != "make_timestamptz" {
			continue
		}
		for _, args := range sampleArguments(overload.Params) {
			if f, casts, err := Resolve(env, overload.Name, args); err == nil {
				add(f, constantsAfter(casts, args))
			}
		}
	}
	for _, pair := range combinations([][]column.Type{allSampleTypes(), allSampleTypes()}) {
		for _, context := range []function.CastContext{function.Explicit, function.Assignment} {
			if f, _ := Cast(env, pair[0], pair[1], context); f != nil && !f.BinaryCoercible {
				add(f, nil)
				if canCoerceImplicitly(pair[0].ID, pair[1].ID) && pair[0].Scale <= pair[1].Scale && pair[1].Precision == 0 {
					add(number.NewSaturatingCast(f), nil)
				}
			}
		}
	}
}

func sampleArguments(params []column.TypeID) [][]function.Arg {
	choices := make([][]function.Arg, len(params))
	for i, k := range params {
		for _, t := range sampleTypes(k) {
			choices[i] = append(choices[i], function.Arg{Type: t})
		}
	}
	lists := sampleCombinations(choices, 25)
	for i := range params {
		for _, base := range sampleCombinations(choices, 5) {
			for _, constant := range sampleConstants(base[i].Type) {
				args := slices.Clone(base)
				args[i].Const = &constant
				lists = append(lists, args)
			}
		}
	}
	return lists
}

func constantsAfter(casts []*function.Function, args []function.Arg) []*column.Value {
	constants := make([]*column.Value, len(args))
	for i, arg := range args {
		if constants[i] = arg.Const; arg.Const != nil && casts[i] != nil {
			converted, _ := casts[i].Call(*arg.Const)
			constants[i] = &converted
		}
	}
	return constants
}

func newTestCase(f *function.Function, constants []*column.Value) *testCase {
	choices := make([][]column.Value, len(f.Args))
	for i, t := range f.Args {
		choices[i] = sampleValues(t)
		if constants != nil && constants[i] != nil {
			choices[i] = []column.Value{*constants[i]}
		} else if f.Result.Physical() == column.PhysicalString && len(f.Args) > 1 && t.ID == column.Int4 {
			// Such an integer may be the length of the result.
			choices[i] = slices.DeleteFunc(choices[i], func(v column.Value) bool { return v.Int > 1000 && v.Int < math.MaxInt32 })
		}
	}
	s := &testCase{Function: f, rows: sampleCombinations(choices, rowsPerTestCase)}
	for _, row := range s.rows {
		value, err := f.Call(row...)
		if err != nil {
			s.outcomes = append(s.outcomes, outcome{code: sqlerr.From(err).Code})
		} else {
			s.outcomes = append(s.outcomes, outcome{value: value})
		}
	}
	return s
}

// rangeOf returns the range that holds just v, if its type is exact.
func rangeOf(v column.Value) column.Range {
	switch {
	case v.Type.ID == column.Numeric:
		return column.Range{Min: v.Int128, Max: v.Int128}
	case v.Type.ID.IsExact():
		return column.Range{Min: wide.From64(v.Int), Max: wide.From64(v.Int)}
	default:
		return column.Range{}
	}
}

// bounds returns the result's range, and the arguments' too, over the smallest box that holds the rows.
func (s *testCase) bounds(rows ...[]column.Value) (result, all column.Range, ok bool) {
	if s.ResultRange == nil {
		return result, all, false
	}
	ranges := make([]column.Range, len(s.Args))
	for i := range ranges {
		ranges[i] = rangeOf(rows[0][i])
		for _, row := range rows {
			ranges[i] = ranges[i].Union(rangeOf(row[i]))
		}
		all = all.Union(ranges[i])
	}
	result, ok = s.ResultRange(ranges)
	return result, all.Union(result), ok
}

// checkDeclaredProperties checks the Go body's outcomes against CanFail, ResultRange and Monotone.
func (s *testCase) checkDeclaredProperties() error {
	for i, got := range s.outcomes {
		if got.code != "" && !s.CanFail {
			return fmt.Errorf("%s: %s, though it cannot fail", s.describe(i), got)
		}
		next, other := (i+1)%len(s.rows), i*7%len(s.rows)
		for _, box := range [][][]column.Value{{s.rows[i]}, {s.rows[i], s.rows[next]}, {s.rows[i], s.rows[next], s.rows[other]}} {
			if r, _, ok := s.bounds(box...); ok && (got.code != "" || !r.Contains(rangeOf(got.value))) {
				return fmt.Errorf("%s: %s, outside its bounds %v", s.describe(i), got, r)
			}
		}
		for j := 0; s.Monotone && got.code == "" && j < i; j++ {
			earlier := s.outcomes[j]
			if earlier.code == "" && column.Compare(s.rows[i][0], s.rows[j][0])*column.Compare(got.value, earlier.value) < 0 {
				return fmt.Errorf("%s and %s are out of order", s.describe(i), s.describe(j))
			}
		}
	}
	return nil
}

// outcomesMatch compares a and b, allowing floats the few ULPs by which math libraries differ.
func outcomesMatch(a, b outcome) bool {
	x, y := a.value.Float, b.value.Float
	a.value.Float, b.value.Float = 0, 0
	return a == b && (column.CompareFloats(x, y) == 0 || math.Abs(x-y) <= 1e-14*math.Abs(x))
}

func TestBodies(t *testing.T) {
	all := buildTestCases(t)
	t.Run("keep their promises", func(t *testing.T) {
		for _, s := range all {
			if err := s.checkDeclaredProperties(); err != nil {
				t.Error(err)
			}
		}
	})
	t.Run("agree on the device", func(t *testing.T) {
		var program deviceProgram
		for _, s := range all {
			program.add(s)
		}
		reported := map[string]bool{}
		for i, got := range program.run(t) {
			call := program.calls[i]
			if expected := call.outcomes[call.row]; !outcomesMatch(expected, got) && !reported[call.body] {
				reported[call.body] = true
				t.Errorf("%s: Go gives %s, but %s gives %s", call.describe(call.row), expected, call.body, got)
			}
		}
	})
}
