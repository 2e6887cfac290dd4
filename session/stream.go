package session

import (
	"context"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session/query"
)

// stream runs a producer on its own goroutine, and delivers its batches on demand.
type stream struct {
	// batches is closed when the producer has returned and released its memory. err is then its result.
	batches chan *column.Batch
	err     error
	cancel  context.CancelFunc
}

// newStream starts produce. The stream outlives the statement that starts it, and must be closed.
func newStream(ctx context.Context, produce query.Producer) *stream {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	s := &stream{batches: make(chan *column.Batch), cancel: cancel}
	go func() {
		defer close(s.batches)
		defer sqlerr.Recover(&s.err)
		sqlerr.TrapFaults()
		s.err = produce(ctx, func(batch *column.Batch) error {
			select {
			case s.batches <- batch:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	}()
	return s
}

// next returns nil once the producer has returned.
func (s *stream) next(ctx context.Context) (*column.Batch, error) {
	select {
	case batch := <-s.batches:
		if batch == nil {
			return nil, s.err
		}
		return batch, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// close cancels the producer and waits for it.
func (s *stream) close() {
	s.cancel()
	for range s.batches {
	}
}
