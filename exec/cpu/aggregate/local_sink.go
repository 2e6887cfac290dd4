package aggregate

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/exec/cpu/accumulator"
	"github.com/gsqld/gsqld/exec/cpu/eval"
	"github.com/gsqld/gsqld/exec/cpu/operator"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/planner/expr"
)

// localSink aggregates one worker's rows into its local table.
type localSink struct {
	sink      *sink
	worker    operator.WorkerID
	input     *eval.DataChunk
	table     *groupTable
	arguments []*argument
	// consumedRows includes the current batch.
	consumedRows int64

	cache groupCache
	// keyEvaluators are compiled for misses, the chunk of the rows that miss the cache.
	misses        *eval.DataChunk
	keyEvaluators []eval.Evaluator
	keys          []*column.Vector
	hashes        []uint64
	// allRows is 0, 1, 2, ..., and zeros is the groups of an aggregation without keys.
	allRows, zeros []int32
}

func (s *sink) NewLocalSink(input *eval.DataChunk, worker operator.WorkerID) operator.LocalSink {
	if s.localTables[worker.Index] == nil {
		s.localTables[worker.Index] = s.newTable()
	}
	l := &localSink{
		sink: s, worker: worker, input: input, table: s.localTables[worker.Index],
		cache: groupCache{input: input, epoch: 1}, misses: input.Derive(), keys: make([]*column.Vector, len(s.plan.Keys)),
	}
	l.keyEvaluators, l.cache.encoders = compileKeys(s.plan.Keys, input, l.misses, l.newBuildSideEncoder)
	for k, key := range s.plan.Keys {
		l.table.clonesKey[k] = operator.MustCloneStrings(worker.Pipeline, key.Value)
	}
	for i, aggregate := range s.plan.Aggregates {
		if keeper, ok := l.table.accumulators[i].(accumulator.StringKeeper); ok {
			keeper.SetCloning(operator.MustCloneStrings(worker.Pipeline, aggregate.Arg))
		}
		l.arguments = append(l.arguments, compileArgument(input, aggregate))
	}
	return l
}

func (l *localSink) newBuildSideEncoder(key *eval.Slot) *buildSideEncoder {
	buildRows, _ := key.BuildSide()
	numbering, _ := l.sink.buildNumberings.LoadOrStore(buildNumberingKey{l.worker.Pipeline, buildRows}, &buildNumbering{})
	return &buildSideEncoder{
		ctx: l.input.Worker().Context, stage: l.sink.stage, consumedRows: &l.consumedRows,
		slot: key, numbering: numbering.(*buildNumbering),
	}
}

func (l *localSink) EndMorsel(_ int64, err error) error { return err }

func (l *localSink) Consume(int64) error {
	l.consumedRows += int64(l.input.RowCount())
	groups, err := l.findGroups()
	for i := 0; i < len(l.arguments) && err == nil; i++ {
		err = l.arguments[i].update(l.table.accumulators[i], groups)
	}
	if err != nil {
		return err
	}
	if err := l.table.updateReservation(); err != nil || l.table.groupCount < l.sink.flushThreshold {
		return err
	}
	l.cache.invalidate()
	return l.sink.flushToPartitions(l.input.Worker().Context, l.table, l.worker.Index)
}

// findGroups returns the group of each row of the current batch.
func (l *localSink) findGroups() ([]int32, error) {
	rowCount := l.input.RowCount()
	if len(l.keys) == 0 {
		l.zeros = sliceutil.Resize(l.zeros, rowCount)
		return l.zeros, nil
	}
	if len(l.allRows) < rowCount {
		l.allRows = vecops.SelectAll(l.allRows, rowCount)
	}
	usedCache, err := l.cache.probe()
	if err != nil {
		return nil, err
	}
	if !usedCache {
		return l.findInTable(l.allRows[:rowCount])
	}
	missGroups, err := l.findInTable(l.cache.misses)
	if err != nil {
		return nil, err
	}
	return l.cache.resolveMisses(missGroups), nil
}

// findInTable evaluates the keys of the rows in selection, and returns their groups.
func (l *localSink) findInTable(selection []int32) ([]int32, error) {
	if len(selection) == 0 {
		return nil, nil
	}
	l.misses.SetSelection(selection)
	if err := eval.EvaluateAll(l.keys, l.keyEvaluators); err != nil {
		return nil, err
	}
	l.hashes = l.sink.stage.Hasher.HashRows(l.hashes, l.keys, len(selection))
	return l.table.findOrInsert(l.keys, l.hashes, l.allRows[:len(selection)]), nil
}

// argument evaluates the arguments of one aggregate, and updates its accumulator.
type argument struct {
	// first is nil for count(*). second is nil unless the aggregate has two arguments.
	first, second eval.Evaluator
	// If filter is set, first is evaluated only for the rows that pass it.
	filter         *eval.ConjunctionFilter
	filteredGroups []int32
	updater        accumulator.Updater
}

func compileArgument(input *eval.DataChunk, aggregate expr.Aggregate) *argument {
	a, e := &argument{}, aggregate.Arg
	switch {
	case e == nil:
		return a
	case aggregate.SecondArg != nil:
		a.first, a.second = eval.Compile(input, e), eval.Compile(input, aggregate.SecondArg)
		return a
	}
	// CASE WHEN condition THEN value END becomes a filter. The binder writes a FILTER clause in that form.
	if caseExpr, ok := e.(*expr.Case); ok && len(caseExpr.Branches) == 1 {
		if otherwise, ok := caseExpr.Else.(*expr.Const); ok && otherwise.Value.Null {
			a.filter = eval.NewConjunctionFilter(input, caseExpr.Branches[0].When)
			input, e = a.filter.Output(), caseExpr.Branches[0].Then
		}
	}
	a.first = eval.Compile(input, e)
	return a
}

// update adds row i of the current batch to group groups[i] of target.
func (a *argument) update(target accumulator.Accumulator, groups []int32) error {
	if a.first == nil {
		target.Update(groups, nil)
		return nil
	}
	if a.filter != nil {
		if passed, err := a.filter.Apply(); !passed {
			return err
		}
		a.filteredGroups = a.filter.Compact(append(a.filteredGroups[:0], groups...))
		groups = a.filteredGroups
	}
	first, err := a.first()
	if err != nil {
		return err
	}
	var second *column.Vector
	if a.second != nil {
		if second, err = a.second(); err != nil {
			return err
		}
	}
	a.updater.Update(target, groups, first, second)
	return nil
}
