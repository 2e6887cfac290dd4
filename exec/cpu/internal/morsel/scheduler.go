// Package morsel distributes work over goroutines in morsels, and restores the order of their output.
//
// A morsel is 8 batches, which is 16,384 rows by default. Workers claim morsels from an atomic
// counter. Work of less than two morsels runs on the calling goroutine.
package morsel

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// Scheduler holds a stage's degree of parallelism and batch size.
type Scheduler struct{ Workers, BatchRows int }

// MorselRows returns the row count of a morsel: the least work that justifies a worker.
func (s Scheduler) MorselRows() int { return 8 * s.BatchRows }

// ForEach runs tasks 0 to taskCount-1. rowCount is the total size of the tasks, and limits the number of workers.
func (s Scheduler) ForEach(ctx context.Context, taskCount, rowCount int, task func(ctx context.Context, i int) error) error {
	var next atomic.Int64
	return RunParallel(ctx, min(s.Workers, taskCount, rowCount/s.MorselRows()), func(ctx context.Context, _ int) (err error) {
		for i := int(next.Add(1) - 1); i < taskCount && err == nil; i = int(next.Add(1) - 1) {
			if err = ctx.Err(); err == nil {
				err = task(ctx, i)
			}
		}
		return err
	})
}

// ForEachMorsel calls task with the row range [from, to) of each morsel of [0, rowCount).
func (s Scheduler) ForEachMorsel(ctx context.Context, rowCount int, task func(from, to int)) error {
	size := s.MorselRows()
	return s.ForEach(ctx, (rowCount+size-1)/size, rowCount, func(_ context.Context, i int) error {
		task(i*size, min(rowCount, (i+1)*size))
		return nil
	})
}

// RunParallel calls work on workerCount workers, of which worker 0 is the calling goroutine. The first
// error cancels the other workers and is returned. Every worker goroutine of the CPU engine starts here.
func RunParallel(ctx context.Context, workerCount int, work func(ctx context.Context, worker int) error) error {
	if workerCount <= 1 {
		return work(ctx, 0)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var firstErr error
	var failOnce sync.Once
	runWorker := func(worker int) {
		var err error
		defer func() {
			if err != nil {
				failOnce.Do(func() { firstErr = err; cancel() })
			}
		}()
		defer sqlerr.Recover(&err)
		sqlerr.TrapFaults()
		err = work(ctx, worker)
	}
	var workers sync.WaitGroup
	for worker := 1; worker < workerCount; worker++ {
		workers.Go(func() { runWorker(worker) })
	}
	runWorker(0)
	workers.Wait()
	return firstErr
}
