package cpu

import (
	"slices"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/physical"
)

// findMatches is the reference implementation: it returns the build rows that match the probe row in.
func (f *fixture) findMatches(probe *physical.Probe, left, right relation, in row) (found []row) {
	columns := slices.Concat(left.columns, right.columns)
	for _, candidate := range right.rows {
		pair := slices.Concat(in, candidate)
		differs := slices.ContainsFunc(probe.Keys, func(key physical.JoinKey) bool {
			a, b := f.interpret(key.Probe, columns, pair), f.interpret(key.Build, columns, pair)
			return !notDistinct(a, b) || a.Null && !key.NullsEqual
		})
		if !differs && isTrue(f.interpret(&expr.And{Args: probe.Conditions}, columns, pair)) {
			found = append(found, candidate)
		}
	}
	return found
}

// checkJoin runs a probe as every kind but Single, and scans the build rows that it tracked.
func (f *fixture) checkJoin(left, right relation, keys []physical.JoinKey, conditions ...expr.Expr) {
	f.Helper()
	template := physical.Probe{Build: right.stageScan(), Keys: keys, Conditions: conditions, Mark: f.column(column.Bool)}
	padding := mapSlice(right.columns, func(c *expr.Column) column.Value { return column.Null(c.T) })
	expected, matched := map[physical.ProbeKind][]row{}, map[int64]bool{}
	add := func(kind physical.ProbeKind, parts ...row) {
		expected[kind] = append(expected[kind], slices.Concat(parts...))
	}
	for _, in := range left.rows {
		found := f.findMatches(&template, left, right, in)
		for _, match := range found {
			add(physical.Inner, in[:1], match[:2])
			add(physical.Outer, in[:1], match[:2])
			matched[match[0].Int] = true
		}
		add(physical.Mark, in[:1], row{column.BoolValue(found != nil)})
		if found != nil {
			add(physical.Semi, in[:1])
		} else {
			add(physical.Anti, in[:1])
			add(physical.Outer, in[:1], padding[:2])
		}
	}
	sortWithinProbeRow := func(rows []string) { // the matches of one row are unordered
		leftRow := func(s string) string { return strings.Fields(s)[0] }
		for from, to := 0, 0; from < len(rows); from = to {
			for id := leftRow(rows[from]); to < len(rows) && leftRow(rows[to]) == id; {
				to++
			}
			slices.Sort(rows[from:to])
		}
	}
	for kind, extra := range map[physical.ProbeKind][]*expr.Column{
		physical.Inner: right.columns[:2], physical.Outer: right.columns[:2],
		physical.Semi: nil, physical.Anti: nil, physical.Mark: {template.Mark},
	} {
		probe := template
		probe.Kind = kind
		f.expect(collect(slices.Concat(left.columns[:1], extra), left.scan(), &probe), expected[kind], sortWithinProbeRow)
	}

	template.TrackMatches = true
	stage := collect([]*expr.Column{right.columns[0], template.Mark}, &physical.MatchScan{Probe: &template, Matched: template.Mark})
	stage.Pipelines = slices.Insert(stage.Pipelines, 0,
		&physical.Pipeline{Source: left.scan(), Steps: []physical.Step{&template}, Discard: true})
	f.expect(stage, mapSlice(right.rows, func(r row) row { return row{r[0], column.BoolValue(matched[r[0].Int])} }), nil)
}

func TestJoinsOnEveryPhysicalType(t *testing.T) {
	for _, d := range domains() {
		t.Run(d.name, func(t *testing.T) {
			f := newFixture(t)
			left, right := f.relation(110, d, d), f.relation(60, d, d)
			first := physical.JoinKey{Probe: left.columns[1], Build: right.columns[1]}
			second := physical.JoinKey{Probe: left.columns[2], Build: right.columns[2], NullsEqual: true}
			f.checkJoin(left, right, []physical.JoinKey{first})
			f.checkJoin(left, right, []physical.JoinKey{second}, f.call("<", left.columns[0], right.columns[0]))
			f.checkJoin(left, right, []physical.JoinKey{first, second})
		})
	}
}

func TestJoinShapes(t *testing.T) {
	f := newFixture(t)
	left := f.relation(100, smallInts())
	for _, rows := range []int{0, 1, 60} {
		right := f.relation(rows, smallInts())
		unique := []physical.JoinKey{{Probe: left.columns[1], Build: right.columns[0]}}
		less, positive := f.call("<", left.columns[1], right.columns[1]), f.call(">", right.columns[1], constant(bigint(0)))
		f.checkJoin(left, right, unique)
		f.checkJoin(left, right, unique, positive, less)
		f.checkJoin(left, right, nil)
		f.checkJoin(left, right, nil, positive, less)
	}
}

func TestSingleJoinRejectsSecondMatch(t *testing.T) {
	f := newFixture(t)
	left, right := f.relation(100), f.relation(50)
	probe := &physical.Probe{Kind: physical.Single, Build: right.stageScan()}
	stage := collect(right.columns, left.scan(), probe)
	f.expectError(stage, sqlerr.CardinalityViolation)

	probe.Conditions = []expr.Expr{f.call("=", left.columns[0], right.columns[0])}
	f.expect(stage, slices.Concat(right.rows, slices.Repeat([]row{{column.Null(column.Int8.Type())}}, 50)), nil)
}
