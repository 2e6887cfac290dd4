package morsel

import (
	"context"
	"sync"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/cpu/internal/accounting"
)

// maxBufferedBytes bounds the output that one morsel buffers before it becomes the head.
const maxBufferedBytes = 32 << 20

// ReorderBuffer emits the output of concurrent morsels in order of their indexes, which start at 0
// and have no gaps.
//
// The head is the first morsel that is not completely emitted, and only its worker calls emit. Other
// workers buffer a bounded amount of output and then block, so a slow consumer applies backpressure
// to the scan. Errors are ordered too, because a LIMIT may be satisfied before a failed morsel.
type ReorderBuffer struct {
	scheduler Scheduler
	memory    *accounting.Tracker
	emit      column.Emit

	mutex   sync.Mutex
	head    int64
	pending map[int64]*bufferedOutput
	// headChanged is closed when head changes. It is nil while no worker waits.
	headChanged chan struct{}
}

// bufferedOutput is the output of one morsel that has not been emitted yet.
type bufferedOutput struct {
	batches  []*column.Batch
	rowCount int
	account  accounting.Account
	ended    bool
	err      error
}

// NewReorderBuffer returns a ReorderBuffer that charges buffered batches to memory.
func NewReorderBuffer(scheduler Scheduler, memory *accounting.Tracker, emit column.Emit) *ReorderBuffer {
	return &ReorderBuffer{scheduler: scheduler, memory: memory, emit: emit, pending: map[int64]*bufferedOutput{}}
}

// Add emits or buffers the next batch of a morsel.
func (b *ReorderBuffer) Add(ctx context.Context, morselIndex int64, batch *column.Batch) error {
	out, isHead := b.getOutput(morselIndex)
	out.batches, out.rowCount = append(out.batches, batch), out.rowCount+batch.Rows
	withinLimits := out.rowCount <= 4*b.scheduler.MorselRows() && out.account.Bytes() < maxBufferedBytes
	if !isHead && withinLimits && out.account.TryGrow(batch.Bytes()) {
		return nil
	}
	if err := b.waitForHead(ctx, morselIndex); err != nil {
		return err
	}
	return b.drain(ctx, out)
}

// End completes a morsel, which failed if err is not nil. The head's worker also emits the completed
// morsels that follow. Another worker blocks until it is at most two morsels per worker ahead of the
// head or, if it failed, until ctx is canceled.
func (b *ReorderBuffer) End(ctx context.Context, morselIndex int64, err error) error {
	out, _ := b.getOutput(morselIndex)
	b.mutex.Lock()
	out.ended, out.err = true, err
	isHead := morselIndex == b.head
	b.mutex.Unlock()
	switch {
	case !isHead && err != nil:
		<-ctx.Done() // the head's worker returns this error or an earlier one
		return ctx.Err()
	case !isHead:
		return b.waitForHead(ctx, morselIndex-2*int64(b.scheduler.Workers))
	}
	for ; out != nil; out = b.advanceHead() {
		if err := b.drain(ctx, out); err != nil {
			return err
		}
		if out.err != nil {
			return out.err
		}
	}
	return nil
}

func (b *ReorderBuffer) getOutput(morselIndex int64) (out *bufferedOutput, isHead bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if out = b.pending[morselIndex]; out == nil {
		out = &bufferedOutput{account: b.memory.NewAccount()}
		b.pending[morselIndex] = out
	}
	return out, morselIndex == b.head
}

func (b *ReorderBuffer) drain(ctx context.Context, out *bufferedOutput) error {
	batches := out.batches
	out.batches, out.rowCount = nil, 0
	for _, batch := range batches {
		if err := ctx.Err(); err != nil { // a slow emit may have left many batches buffered
			return err
		}
		if err := b.emit(batch); err != nil {
			return err
		}
	}
	return out.account.Resize(0)
}

// advanceHead makes the next morsel the head, and returns its output if it has ended.
func (b *ReorderBuffer) advanceHead() *bufferedOutput {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	delete(b.pending, b.head)
	b.head++
	if b.headChanged != nil {
		close(b.headChanged)
		b.headChanged = nil
	}
	if out := b.pending[b.head]; out != nil && out.ended {
		return out
	}
	return nil
}

// waitForHead blocks until head is at least morselIndex.
func (b *ReorderBuffer) waitForHead(ctx context.Context, morselIndex int64) error {
	for {
		b.mutex.Lock()
		if b.head >= morselIndex {
			b.mutex.Unlock()
			return nil
		}
		if b.headChanged == nil {
			b.headChanged = make(chan struct{})
		}
		headChanged := b.headChanged
		b.mutex.Unlock()
		select {
		case <-headChanged:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
