package lower

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/planner/physical"
)

func (l *lowerer) lowerJoin(n *logical.Join) openPipelines {
	if n.BuildLeft {
		return l.lowerJoinWithLeftBuild(n)
	}
	right := n.Right
	if !n.Kind.KeepsRight() && len(n.Conditions) == 0 {
		right = &logical.Limit{Input: right, Count: 1}
	}
	matches := l.estimator.Matches(n)
	probe := l.newProbe(n.Left, right, n.Conditions)
	probe.Kind, probe.Mark, probe.Selectivity = toProbeKind(n.Kind), n.Mark, matches.Left
	f := l.lowerNode(n.Left).appendSteps(probe)
	if n.Kind == logical.Full {
		f = append(f, l.scanUnmatchedRows(probe, matches.Right, n.Left.Output())...)
	}
	return f
}

func toProbeKind(kind logical.JoinKind) physical.ProbeKind {
	return [...]physical.ProbeKind{
		logical.Inner: physical.Inner, logical.Left: physical.Outer, logical.Full: physical.Outer,
		logical.Single: physical.Single, logical.Semi: physical.Semi, logical.Anti: physical.Anti,
		logical.Mark: physical.Mark,
	}[kind]
}

// lowerJoinWithLeftBuild hashes the left input of a left, semi, anti or mark join and probes it with
// the right. A second pipeline then scans the build rows with their match flags.
func (l *lowerer) lowerJoinWithLeftBuild(n *logical.Join) openPipelines {
	matches := l.estimator.Matches(n)
	probe := l.newProbe(n.Right, n.Left, n.Conditions)
	probe.Kind, probe.Selectivity = physical.Inner, matches.Right
	f := l.lowerNode(n.Right).appendSteps(probe).scaleEstimates(max(matches.Pairs, 1))
	if n.Kind == logical.Left {
		return append(f, l.scanUnmatchedRows(probe, matches.Left, n.Right.Output())...)
	}
	for _, pipeline := range f {
		pipeline.Discard = true
	}
	switch n.Kind {
	case logical.Anti:
		return append(f, l.scanUnmatchedRows(probe, matches.Left, nil)...)
	case logical.Semi:
		matched := l.columns.New("matched", column.Bool.Type())
		return append(f, scanBuildRows(probe, matched).appendSteps(&physical.Filter{Condition: matched, Selectivity: matches.Left})...)
	default:
		return append(f, scanBuildRows(probe, n.Mark)...)
	}
}

func scanBuildRows(probe *physical.Probe, matched *expr.Column) openPipelines {
	probe.TrackMatches = true
	return newPipeline(&physical.MatchScan{Probe: probe, Matched: matched})
}

// scanUnmatchedRows produces the build rows without a match, with NULL in the missing columns.
func (l *lowerer) scanUnmatchedRows(probe *physical.Probe, matchedFraction float64, missing []*expr.Column) openPipelines {
	matched := l.columns.New("matched", column.Bool.Type())
	f := scanBuildRows(probe, matched).appendSteps(&physical.Filter{Condition: &expr.Not{Arg: matched}, Selectivity: 1 - matchedFraction})
	for _, c := range missing {
		f.appendSteps(&physical.Project{Assignment: expr.Assignment{Column: c, Value: expr.Null(c.T)}})
	}
	return f.scaleEstimates(max(probe.Build.Stage.EstimatedRows*(1-matchedFraction), 1))
}

// newProbe lowers a join's build side, and splits its conditions into keys and residual predicates.
func (l *lowerer) newProbe(probing, build logical.Node, conditions []expr.Expr) *physical.Probe {
	probe := &physical.Probe{}
	var computed []expr.Assignment
	keys, rest := logical.JoinKeys(conditions, l.estimator.Output(build))
	for _, key := range keys {
		stored, ok := key.Right.(*expr.Column)
		if !ok {
			stored = l.columns.New("key", key.Right.Type())
			computed = append(computed, expr.Assignment{Column: stored, Value: key.Right})
		}
		nullsEqual := key.NullsEqual &&
			!expr.IsNeverNull(key.Left, logical.NotNullColumns(probing)) && !expr.IsNeverNull(key.Right, logical.NotNullColumns(build))
		probe.Keys = append(probe.Keys, physical.JoinKey{Probe: key.Left, Build: stored, NullsEqual: nullsEqual})
	}
	probe.Conditions = rest

	build = logical.NewProject(build, computed...)
	f := l.lowerNode(build)
	scan, ok := f.asStageScan()
	if !ok {
		scan = f.materialize(build.Output(), false).NewScan()
	}
	probe.Build = scan
	for i, key := range probe.Keys {
		probe.Keys[i].Build = scan.Columns[expr.IndexOfColumn(scan.Columns, key.Build)]
	}
	return probe
}
