package text

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function"
)

// The functions' answers are checked by the SQL scripts. These tests cover what SQL does not show.

func build(t testing.TB, name string, args ...function.Arg) *function.Function {
	t.Helper()
	return buildInEnv(t, &function.Env{}, name, args...)
}

func buildInEnv(t testing.TB, env *function.Env, name string, args ...function.Arg) *function.Function {
	t.Helper()
	for _, o := range Family().Overloads {
		if o.Name == name && slices.EqualFunc(o.Params, args, func(k column.TypeID, a function.Arg) bool { return k == a.Type.ID }) {
			f, err := o.Build(env, args)
			if err != nil {
				t.Fatal(err)
			}
			return f
		}
	}
	t.Fatalf("no overload of %s", name)
	return nil
}

func constant(v column.Value) function.Arg { return function.Arg{Type: v.Type, Const: &v} }

func TestLikeAgreesWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(segments ...string) (s string) {
		for range random.IntN(7) {
			s += segments[random.IntN(len(segments))]
		}
		return s
	}
	toRegexp := strings.NewReplacer(`\%`, "%", "%", ".*", "_", ".")
	for range 5000 {
		subject := column.TextValue(draw("a", "a", "é", " ", "%"))
		pattern, padded := column.TextValue(draw("a", "é", " ", "%", "%", "%", "_", "_", `\%`)), subject.Str
		if random.IntN(2) == 0 {
			subject.Type, subject.Str = column.Type{ID: char, Length: 6}, strings.TrimRight(subject.Str, " ")
			padded = string(pgcodec.AppendText(nil, subject, nil))
		}
		expected := column.BoolValue(regexp.MustCompile("^" + toRegexp.Replace(pattern.Str) + "$").MatchString(padded))
		for _, arg := range []function.Arg{constant(pattern), {Type: pattern.Type}} {
			if got, err := build(t, "~~", function.Arg{Type: subject.Type}, arg).Call(subject, pattern); err != nil || got != expected {
				t.Fatalf("%q::%s LIKE %q gives %d, %v", subject.Str, subject.Type, pattern.Str, got.Int, err)
			}
		}
	}
}

func TestConstantsDecideCanFail(t *testing.T) {
	s, n := function.Arg{Type: text.Type()}, function.Arg{Type: integer.Type()}
	str := func(s string) function.Arg { return constant(column.TextValue(s)) }
	num := func(n int64) function.Arg { return constant(column.IntValue(integer, n)) }
	for i, c := range []struct {
		f       *function.Function
		canFail bool
	}{
		{build(t, "~~", s, s), true},
		{build(t, "~~", s, str(`a\`)), true},
		{build(t, "~~", s, str(`a_\\`)), false},
		{build(t, "~", s, str("(")), true},
		{build(t, "~", s, str("(a)")), false},
		{build(t, "substring", s, n, n), true},
		{build(t, "substring", s, n, num(-1)), true},
		{build(t, "substring", s, n, num(0)), false},
		{build(t, "split_part", s, s, num(0)), true},
		{build(t, "split_part", s, s, num(-1)), false},
	} {
		if c.f.CanFail != c.canFail {
			t.Errorf("case %d: CanFail is %t", i, c.f.CanFail)
		}
	}
}

func TestPatternsOfSameShapeShareKernel(t *testing.T) {
	device := func(pattern string) string {
		return build(t, "~~", function.Arg{Type: text.Type()}, constant(column.TextValue(pattern))).Device
	}
	if a, b := device("%one%two%"), device("x%three%y"); a != b || a == device("%o_e%") {
		t.Errorf("the bodies are %s and %s", a, b)
	}
}
