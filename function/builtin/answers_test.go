package builtin

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

var typeSyntax = regexp.MustCompile(`^(\w+)(?:\((\d+),(\d+)\))?$`)

func parseTypeName(name string) column.Type {
	parts := typeSyntax.FindStringSubmatch(name)
	if precision, err := strconv.Atoi(parts[2]); err == nil {
		scale, _ := strconv.Atoi(parts[3])
		return column.NumericType(precision, scale)
	}
	k, _ := column.FindTypeByShortName(parts[1])
	return k.Type()
}

// evaluate binds and calls the function name, or a cast if name is "::type", on literals of the form
// "text::type".
func evaluate(env *function.Env, name string, literals []string) (v column.Value, err error) {
	values, args := make([]column.Value, len(literals)), make([]function.Arg, len(literals))
	read := func(i int, k column.TypeID, text string) (err error) {
		values[i], err = pgcodec.ParseLiteral(k, text, env.Zone)
		args[i] = function.Arg{Type: values[i].Type, Const: &values[i]}
		return err
	}
	for i, literal := range literals {
		text, typeName, _ := strings.Cut(literal, "::")
		k, _ := column.FindTypeByShortName(typeName)
		if err := read(i, k, text); err != nil {
			return v, err
		}
	}
	if target, ok := strings.CutPrefix(name, "::"); ok {
		cast, err := Cast(env, args[0].Type, CastTarget(args[0].Type, parseTypeName(target)), function.Explicit)
		if cast == nil {
			return values[0], err
		}
		return cast.Call(values[0])
	}
	params, err := ResolveParams(env, name, args)
	for i := 0; i < len(params) && err == nil; i++ {
		if args[i].Type.ID == column.Unknown {
			err = read(i, params[i], values[i].Str)
		}
	}
	if err != nil {
		return v, err
	}
	f, casts, err := Resolve(env, name, args)
	for i := 0; i < len(casts) && err == nil; i++ {
		if casts[i] != nil {
			values[i], err = casts[i].Call(values[i])
		}
	}
	if err != nil {
		return v, err
	}
	return f.Call(values...)
}

func TestAnswers(t *testing.T) {
	zone := time.FixedZone("", -5*60*60)
	script, err := os.ReadFile("testdata/answers.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(script)) {
		callText, expected, ok := strings.Cut(strings.TrimSpace(line), " => ")
		if !ok {
			continue
		}
		words := strings.Fields(callText)
		var got string
		if v, err := evaluate(&function.Env{Zone: zone}, words[0], words[1:]); err != nil {
			got = "error " + string(sqlerr.From(err).Code)
		} else {
			got = string(pgcodec.AppendText(nil, v, zone)) + "::" + v.Type.ID.ShortName()
		}
		if got != expected {
			t.Errorf("%s gives %s, expected %s", callText, got, expected)
		}
	}
}
