package builtin

import (
	"slices"
	"testing"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
)

func TestCommonType(t *testing.T) {
	unknown, short := column.Unknown.Type(), column.Type{ID: column.Varchar, Length: 3}
	money := column.NumericType(15, 2)
	for _, c := range []struct{ a, b, expected column.Type }{
		{unknown, unknown, column.Text.Type()},
		{column.Int2.Type(), column.Int8.Type(), column.Int8.Type()},
		{money, money, money},
		{column.Int4.Type(), money, column.NumericType(0, 2)},
		{money, column.Float4.Type(), column.Float4.Type()},
		{short, short, short},
		{short, unknown, column.Varchar.Type()},
		{column.TimestampTZ.Type(), column.Date.Type(), column.TimestampTZ.Type()},
		{column.Int4.Type(), column.Text.Type(), unknown},
	} {
		if got, ok := CommonType([]column.Type{c.a, c.b}); got != c.expected || ok != (c.expected != unknown) {
			t.Errorf("CommonType(%s, %s) = %#v, %t, expected %s", c.a, c.b, got, ok, c.expected)
		}
	}
}

func TestComparisonsNeverFail(t *testing.T) {
	env := &function.Env{Zone: time.FixedZone("", 3600)}
	for _, pair := range combinations([][]column.Type{allSampleTypes(), allSampleTypes()}) {
		f, casts, err := Resolve(env, "<", []function.Arg{{Type: pair[0]}, {Type: pair[1]}})
		if comparable := canCoerceImplicitly(pair[0].ID, pair[1].ID) || canCoerceImplicitly(pair[1].ID, pair[0].ID); comparable != (err == nil) {
			t.Errorf("%s < %s: error %v", pair[0], pair[1], err)
		}
		if err != nil {
			continue
		}
		if a, b := f.Args[0], f.Args[1]; a.Physical() != b.Physical() || a.Scale != b.Scale {
			t.Errorf("%s < %s compares %#v with %#v", pair[0], pair[1], a, b)
		}
		if slices.ContainsFunc(append(casts, f), func(f *function.Function) bool { return f != nil && f.CanFail }) {
			t.Errorf("%s < %s can fail", pair[0], pair[1])
		}
	}
}

func TestCanFail(t *testing.T) {
	integer, money := function.Arg{Type: column.Int4.Type()}, function.Arg{Type: column.NumericType(15, 2)}
	constant := func(v int64) function.Arg {
		value := column.IntValue(column.Int4, v)
		return function.Arg{Type: value.Type, Const: &value}
	}
	for i, c := range []struct {
		name     string
		a, b     function.Arg
		expected bool
	}{
		{"/", integer, integer, true},
		{"/", integer, constant(0), true},
		{"/", integer, constant(-1), true},
		{"/", integer, constant(2), false},
		{"%", integer, constant(-1), false},
		{"+", integer, constant(1), true},
		{"-", constant(1), money, false},
		{"*", money, money, false},
		{"/", money, money, true},
		{"/", money, constant(7), false},
	} {
		if f, _, err := Resolve(&function.Env{}, c.name, []function.Arg{c.a, c.b}); err != nil || f.CanFail != c.expected {
			t.Errorf("case %d, %s: error %v, or CanFail is not %t", i, c.name, err, c.expected)
		}
	}
}

func TestRandomFillsTheUnitInterval(t *testing.T) {
	f, _, err := Resolve(&function.Env{}, "random", nil)
	if err != nil {
		t.Fatal(err)
	}
	out := column.NewVector(f.Result, 1000)
	if err := f.Eval(nil, out); err != nil || !f.Volatile {
		t.Fatalf("error %v, volatile %t", err, f.Volatile)
	}
	if low, high := slices.Min(out.Floats), slices.Max(out.Floats); low < 0 || low > 0.1 || high < 0.9 || high >= 1 {
		t.Errorf("draws span [%v, %v]", low, high)
	}
}
