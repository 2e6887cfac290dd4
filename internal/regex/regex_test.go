package regex

import (
	"context"
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/internal/testenv"
)

// The choice of capture groups is compared with PostgreSQL's in sqltest.

func mustCompile(t *testing.T, pattern string) *Regexp {
	t.Helper()
	re, err := Compile(pattern, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return re
}

func newMatcher(re *Regexp) *Matcher {
	var m Matcher
	m.Reset(re)
	return &m
}

func joinRandom(random *rand.Rand, count int, commaSeparated string) string {
	var joined strings.Builder
	for choices := strings.Split(commaSeparated, ","); count > 0; count-- {
		joined.WriteString(choices[random.IntN(len(choices))])
	}
	return joined.String()
}

func TestTableAndMatcherAgreeWithGo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		pattern := joinRandom(random, random.IntN(6), `a,b,k,é,.,[^a],[b-ü],\d, ,a*,.+,b?,a{2},|,(a|ab),^,$,\y,\Y,😀`)
		lineAnchors := random.IntN(2)
		reference := regexp.MustCompile([]string{"(?s)", "(?sm)"}[lineAnchors] + strings.NewReplacer(`\y`, `\b`, `\Y`, `\B`).Replace(pattern))
		reference.Longest()
		re, err := Compile(pattern, Options{LineAnchors: lineAnchors == 1})
		if err != nil {
			t.Fatal(err)
		}
		table, matcher := re.BuildTable(), newMatcher(re)
		for range 30 {
			s, blankCount := joinRandom(random, random.IntN(6), "a,a,b,K,é,É,1, ,\n,😀,\x7F"), random.IntN(3)
			padded := s + strings.Repeat(" ", blankCount)
			expected := reference.FindStringIndex(padded)
			match, findErr := matcher.Find(t.Context(), padded, 0, false)
			matched, testErr := matcher.Matches(t.Context(), padded)
			if errors.Join(findErr, testErr) != nil || !slices.Equal(match, expected) || matched != (expected != nil) || table.Matches(s, blankCount) != matched {
				t.Fatalf("%q on %q: match %v, test %t, expected %v", pattern, padded, match, matched, expected)
			}
		}
	}
}

func TestExponentialDFAStaysWithinCacheLimit(t *testing.T) {
	re := mustCompile(t, `([ab]*)(a[ab]{20})c`)
	if re.BuildTable() != nil {
		t.Error("a pattern that needs a million states has a Table")
	}
	const length = 100_000
	s := joinRandom(rand.New(rand.NewPCG(1, 2)), length, "a,b") + "a" + strings.Repeat("b", 20) + "c"
	matcher := newMatcher(re)
	match, err := matcher.Find(t.Context(), s, 0, true)
	if expected := []int{0, len(s), 0, length, length, len(s) - 1}; err != nil || !slices.Equal(match, expected) {
		t.Errorf("Find returns %v, %v, expected %v", match, err, expected)
	}
	if tableBytes := 4 * cap(matcher.transitions); tableBytes > maxCacheBytes {
		t.Errorf("the transitions take %d bytes", tableBytes)
	}
}

// A scan per candidate position would take hours on this text.
func TestLongTextIsDividedWithoutAllocation(t *testing.T) {
	const count = 500_000
	s := strings.Repeat("aé ", count) + "1"
	for pattern, expected := range map[string][]int{
		`(.*)(a.*1)`:   {0, len(s), 0, len(s) - 5, len(s) - 5, len(s)},
		`(.*?)(.* ?1)`: {0, len(s), 0, 0, 0, len(s)},
		`(\S+ )*`:      {0, len(s) - 1, len(s) - 5, len(s) - 1},
		`a.*x|(1)`:     {len(s) - 1, len(s), len(s) - 1, len(s)},
	} {
		matcher := newMatcher(mustCompile(t, pattern))
		allocations := testing.AllocsPerRun(1, func() {
			if match, err := matcher.Find(t.Context(), s, 0, true); err != nil || !slices.Equal(match, expected) {
				t.Errorf("%s: Find returns %v, %v, expected %v", pattern, match, err, expected)
			}
		})
		if allocations > 0 {
			t.Errorf("%s: the second call allocates %v times", pattern, allocations)
		}
	}
}

func TestCancellationAtEveryPollLeavesMatcherUsable(t *testing.T) {
	s := strings.Repeat("a", 3*pollBytes) + "bcbc"
	re, expected := mustCompile(t, `(a+)(x|(bc?)*)$`), []int{0, len(s), 0, len(s) - 4, len(s) - 4, len(s), len(s) - 2, len(s)}
	for pollCount, canceled := 0, true; canceled; pollCount++ {
		matcher, ctx := newMatcher(re), &testenv.ExpiringContext{Context: t.Context(), PollCount: pollCount}
		match, err := matcher.Find(ctx, s, 0, true)
		if canceled = ctx.PollCount < 0; canceled != errors.Is(err, context.Canceled) || canceled != (match == nil) || !canceled && pollCount < 9 {
			t.Fatalf("after %d polls, Find returns %v, %v", pollCount, match, err)
		}
		if match, err := matcher.Find(t.Context(), s, 0, true); err != nil || !slices.Equal(match, expected) {
			t.Fatalf("after %d polls, the next Find returns %v, %v", pollCount, match, err)
		}
	}
}

func TestUnsupportedAndOversizedPatternsAreRejected(t *testing.T) {
	for code, patterns := range map[sqlerr.Code][]string{
		sqlerr.FeatureNotSupported: {`(a)\1`, `a(?=b)`, `(?<!a)b`, `[[.space.]]`, `(?e)a`},
		sqlerr.InvalidRegularExpression: {
			`((((){255}){255}){255}){255}`, strings.Repeat("(", 50) + "a" + strings.Repeat(")+", 50),
			strings.Repeat("(", 1e6), strings.Repeat("|", 1e6), "[" + strings.Repeat(`\W`, 1e6) + "]",
		},
	} {
		for _, pattern := range patterns {
			if _, err := Compile(pattern, Options{}); err == nil || sqlerr.From(err).Code != code {
				t.Errorf("%.40s returns %v, expected SQLSTATE %s", pattern, err, code)
			}
		}
	}
}

// FuzzFind checks that the groups lie within the match, and that the test agrees with the search.
func FuzzFind(f *testing.F) {
	f.Add(`(?i)^(a|ab)(c|[[:alpha:]]d)*?\y(é{1,2})+$`, "abcdé")
	f.Fuzz(func(t *testing.T, pattern, s string) {
		re, err := Compile(strings.ToValidUTF8(pattern, ""), Options{})
		if s = strings.ToValidUTF8(s, ""); err != nil {
			return
		}
		matcher := newMatcher(re)
		matched, _ := matcher.Matches(t.Context(), s)
		match, _ := matcher.Find(t.Context(), s, 0, true)
		if table := re.BuildTable(); matched != (match != nil) || table != nil && table.Matches(s, 0) != matched {
			t.Fatalf("the match is %v, but the test returns %t", match, matched)
		}
		for group := range slices.Chunk(match, 2) {
			if group[0] != -1 && !slices.IsSorted([]int{0, match[0], group[0], group[1], match[1], len(s)}) {
				t.Fatalf("the offsets are %v", match)
			}
		}
	})
}
