// Package ordered runs tasks concurrently, and delivers their results and errors in task order.
package ordered

import (
	"context"
	"iter"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// Task sends some results. It must return when send fails or ctx ends.
type Task[T any] func(ctx context.Context, send func(T) error) error

// Run runs up to maxRunning tasks at once, each at most queueLength results ahead. Results and errors arrive
// as if the tasks had run sequentially. tasks and receive run on the caller's goroutine, and no goroutine
// outlives the call. A nil task is a barrier: all earlier results are received first.
func Run[T any](ctx context.Context, maxRunning, queueLength int, tasks iter.Seq[Task[T]], receive func(T) error) error {
	ctx, cancel := context.WithCancel(ctx)
	var running []*job[T]
	defer func() {
		cancel()
		for _, j := range running {
			for range j.results {
			}
		}
	}()
	receiveUntil := func(n int) error {
		for ; len(running) > n; running = running[1:] {
			if err := running[0].receiveResults(ctx, receive); err != nil {
				return err
			}
		}
		return ctx.Err()
	}
	for next := range tasks {
		if next == nil {
			if err := receiveUntil(0); err != nil {
				return err
			}
			continue
		}
		j := &job[T]{results: make(chan T, queueLength)}
		running = append(running, j)
		go j.run(ctx, next)
		if err := receiveUntil(maxRunning - 1); err != nil {
			return err
		}
	}
	return receiveUntil(0)
}

// job is a running task. Its err is set before results is closed.
type job[T any] struct {
	results chan T
	err     error
}

func (j *job[T]) run(ctx context.Context, work Task[T]) {
	defer close(j.results)
	defer sqlerr.Recover(&j.err)
	sqlerr.TrapFaults()
	j.err = work(ctx, func(result T) error {
		select {
		case j.results <- result:
			return ctx.Err()
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

func (j *job[T]) receiveResults(ctx context.Context, receive func(T) error) error {
	for result := range j.results {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := receive(result); err != nil {
			return err
		}
	}
	return j.err
}
