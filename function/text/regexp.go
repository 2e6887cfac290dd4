package text

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/regex"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

var regexpSubstring = regexpFunction{name: "substring", result: text, eval: (*regexpCall).firstGroup, nullable: true}

// regexpOverloads are the operators and functions on regular expressions.
func regexpOverloads() []function.Overload {
	var overloads []function.Overload
	for _, kind := range function.ParamTypes(text, char) {
		overloads = append(overloads,
			function.Overload{Name: "~", Params: function.ParamTypes(kind, text), Build: matchMode{}.regexp},
			function.Overload{Name: "~*", Params: function.ParamTypes(kind, text), Build: matchMode{fold: true}.regexp},
			function.Overload{Name: "!~", Params: function.ParamTypes(kind, text), Build: matchMode{negate: true}.regexp},
			function.Overload{Name: "!~*", Params: function.ParamTypes(kind, text), Build: matchMode{fold: true, negate: true}.regexp})
	}
	replacer := regexpFunction{name: "regexp_replace", result: text, eval: (*regexpCall).replace, takesGlobal: true}
	return slices.Concat(overloads,
		regexpFunction{name: "regexp_like", result: boolean, eval: (*regexpCall).like}.declareOverloads("", "flags"),
		regexpFunction{name: "regexp_count", result: integer, eval: (*regexpCall).count}.declareOverloads("", "start flags"),
		regexpFunction{name: "regexp_instr", result: integer, eval: (*regexpCall).position}.declareOverloads("", "start n endoption flags subexpr"),
		regexpFunction{name: "regexp_substr", result: text, eval: (*regexpCall).substring, nullable: true}.declareOverloads("", "start n flags subexpr"),
		regexpSubstring.declareOverloads("", ""),
		regexpFunction{name: "regexp_match", result: text.Array(), eval: (*regexpCall).groups, nullable: true}.declareOverloads("", "flags"),
		regexpFunction{name: "regexp_split_to_array", result: text.Array(), eval: (*regexpCall).split}.declareOverloads("", "flags"),
		replacer.declareOverloads("replacement", "flags"), replacer.declareOverloads("replacement start", "n flags"))
}

// compiledPattern is a pattern with its options.
type compiledPattern struct {
	pattern string
	options regex.Options
	regexp  *regex.Regexp
}

// longPatternBytes is the length from which a statement can be canceled while its pattern compiles.
const longPatternBytes = 8 << 10

func compilePattern(ctx context.Context, pattern string, options regex.Options) (compiledPattern, error) {
	var re *regex.Regexp
	compile := func() (err error) {
		re, err = regex.Compile(pattern, options)
		return err
	}
	var err error
	if len(pattern) < longPatternBytes {
		err = compile()
	} else {
		err = function.RunCancelable(ctx, compile)
	}
	if err != nil {
		return compiledPattern{}, err
	}
	return compiledPattern{pattern, options, re}, nil
}

// matcherCache holds the matcher of the latest pattern.
type matcherCache struct {
	compiledPattern
	matcher regex.Matcher
}

// getMatcher compiles pattern, unless it is the latest one.
func (c *matcherCache) getMatcher(ctx context.Context, pattern string, options regex.Options) (_ *regex.Matcher, err error) {
	if c.regexp == nil || c.pattern != pattern || c.options != options {
		// The cache outlives the batch that owns pattern.
		if c.compiledPattern, err = compilePattern(ctx, strings.Clone(pattern), options); err != nil {
			return nil, err
		}
		c.matcher.Reset(c.regexp)
	}
	return &c.matcher, nil
}

// matcherPool lends a matcherCache to each batch, so that DFA states are reused by later batches.
type matcherPool struct {
	// constant is set if the pattern is a valid constant.
	constant compiledPattern
	caches   sync.Pool
}

func newMatcherPool(ctx context.Context, pattern function.Arg, options regex.Options) *matcherPool {
	pool := &matcherPool{}
	if pattern.Const != nil {
		pool.constant, _ = compilePattern(ctx, pattern.Const.Str, options) // An invalid pattern fails again at the first row.
	}
	return pool
}

// forEachRow calls evalRow for the rows from 0 to rowCount, until it fails.
func (p *matcherPool) forEachRow(rowCount int, evalRow func(cache *matcherCache, row int) error) error {
	cache, reused := p.caches.Get().(*matcherCache)
	if !reused {
		if cache = (&matcherCache{compiledPattern: p.constant}); cache.regexp != nil {
			cache.matcher.Reset(cache.regexp)
		}
	}
	for row := range rowCount {
		if err := evalRow(cache, row); err != nil {
			return err
		}
	}
	p.caches.Put(cache)
	return nil
}

// buildTableTest returns the test of a constant pattern, which also runs on the device, or nil.
func (p *matcherPool) buildTableTest(width int32, negate bool) *function.Function {
	if p.constant.regexp == nil {
		return nil
	}
	table := p.constant.regexp.BuildTable()
	if table == nil {
		return nil
	}
	return &function.Function{
		Result: boolean.Type(), Eval: function.MapInfallible1(func(s string) int64 { return column.BoolInt(table.Matches(s, countPadding(s, width)) != negate) }),
		Device: fmt.Sprintf("(automaton_matches($data, $1, text_padding($1, %d)) != %t)", width, negate), DeviceData: table.Encode(),
	}
}

func (m matchMode) regexp(env *function.Env, args []function.Arg) (*function.Function, error) {
	options := regex.Options{IgnoreCase: m.fold}
	pool, width := newMatcherPool(env.Context(), args[1], options), paddedWidth(args[0].Type)
	if f := pool.buildTableTest(width, m.negate); f != nil {
		return f, nil
	}
	eval := func(args []*column.Vector, out *column.Vector) error {
		ctx := env.Context()
		return pool.forEachRow(len(args[0].Strings), func(cache *matcherCache, row int) error {
			matcher, err := cache.getMatcher(ctx, args[1].Strings[row], options)
			if err != nil {
				return err
			}
			s := args[0].Strings[row]
			matched, err := matcher.Matches(ctx, s+strings.Repeat(" ", countPadding(s, width)))
			out.Ints[row] = column.BoolInt(matched != m.negate)
			return err
		})
	}
	return &function.Function{Result: boolean.Type(), CanFail: pool.constant.regexp == nil, Eval: eval}, nil
}

// regexpFunction describes a SQL function that takes a string, a pattern and some of the parameters of a
// regexpCall.
type regexpFunction struct {
	name                  string
	result                column.TypeID
	eval                  func(*regexpCall) (column.Value, error)
	nullable, takesGlobal bool
}

// declareOverloads declares the function with the required parameters and each prefix of the optional ones.
func (f regexpFunction) declareOverloads(required, optional string) []function.Overload {
	var overloads []function.Overload
	names, params := strings.Fields(required+" "+optional), function.ParamTypes(text, text)
	for i := 0; i <= len(names); i++ {
		if i >= len(strings.Fields(required)) {
			overloads = append(overloads, function.Overload{Name: f.name, Params: slices.Clone(params), Build: f.builder(names[:i])})
		}
		if i < len(names) && (names[i] == "flags" || names[i] == "replacement") {
			params = append(params, text)
		} else {
			params = append(params, integer)
		}
	}
	return overloads
}

func (f regexpFunction) builder(names []string) func(*function.Env, []function.Arg) (*function.Function, error) {
	return func(env *function.Env, args []function.Arg) (*function.Function, error) {
		var constant regexpCall
		flagsIndex := slices.Index(names, "flags")
		hasConstantFlags := flagsIndex < 0 || args[2+flagsIndex].Const != nil && constant.setFlags(args[2+flagsIndex].Const.Str) == nil && !constant.global
		pool := newMatcherPool(env.Context(), args[1], constant.options)
		if f.result == boolean && hasConstantFlags {
			if test := pool.buildTableTest(0, false); test != nil {
				return test, nil
			}
		}
		eval := func(args []*column.Vector, out *column.Vector) error {
			ctx, size := env.Context(), 0
			return pool.forEachRow(len(args[0].Strings), func(cache *matcherCache, i int) error {
				v, err := f.evalRow(ctx, cache, names, args, i)
				switch size += len(v.Str); {
				case err != nil:
					return err
				case size > maxBatchBytes:
					return errResultsTooLarge
				case v.Null:
					out.SetNull(i)
				case f.result.Physical() == column.PhysicalInt64:
					out.Ints[i] = v.Int
				default:
					out.Strings[i] = v.Str
				}
				return nil
			})
		}
		return &function.Function{Result: f.result.Type(), CanFail: true, CanReturnNull: f.nullable, Eval: eval}, nil
	}
}

func (f regexpFunction) evalRow(ctx context.Context, cache *matcherCache, names []string, args []*column.Vector, i int) (_ column.Value, err error) {
	s := regexpCall{ctx: ctx, text: args[0].Strings[i], start: 1, n: 1}
	for j, name := range names {
		if err := s.setParameter(name, args[2+j].Value(i), f.takesGlobal); err != nil {
			return column.Value{}, err
		}
	}
	if s.global && !f.takesGlobal {
		return column.Value{}, sqlerr.New(sqlerr.InvalidParameterValue, `%s() does not support the "global" option`, f.name)
	}
	if s.global && !slices.Contains(names, "n") {
		s.n = 0
	}
	if s.matcher, err = cache.getMatcher(ctx, args[1].Strings[i], s.options); err != nil {
		return column.Value{}, err
	}
	s.groupCount = cache.regexp.GroupCount()
	return f.eval(&s)
}
