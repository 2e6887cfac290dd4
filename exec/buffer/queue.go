package buffer

import (
	"context"
	"errors"
)

// maxConcurrentQueries is the number of small queries that an AdmissionQueue admits at once.
const maxConcurrentQueries = 16

// AdmissionQueue admits queries in arrival order while their estimates fit in a memory limit. That only
// bounds concurrency: an allocator enforces the limit.
type AdmissionQueue struct {
	quota       fifoQuota
	outOfMemory error
}

// NewAdmissionQueue returns a queue for an allocator that fails with outOfMemory beyond limitBytes.
func NewAdmissionQueue(limitBytes int64, outOfMemory error) *AdmissionQueue {
	return &AdmissionQueue{quota: newFIFOQuota(limitBytes), outOfMemory: outOfMemory}
}

// QueueTicket is one query's reservation in an AdmissionQueue. It is not safe for concurrent use.
type QueueTicket struct {
	ctx                           context.Context
	queue                         *AdmissionQueue
	estimatedBytes, reservedBytes int64
}

// NewTicket returns a ticket that is not yet admitted. The estimate counts as at most half of the limit.
func (q *AdmissionQueue) NewTicket(ctx context.Context, estimatedBytes float64) QueueTicket {
	bytes := max(q.quota.limitBytes/maxConcurrentQueries, int64(min(estimatedBytes, float64(q.quota.limitBytes/2))))
	return QueueTicket{ctx: ctx, queue: q, estimatedBytes: bytes}
}

// Run waits for admission, unless the ticket is admitted, and calls work. If work runs out of memory, Run
// reserves the whole limit and retries once. The ticket stays admitted until Release.
func (t *QueueTicket) Run(work func() error) error {
	if t.reservedBytes == 0 {
		if err := t.reserve(t.estimatedBytes); err != nil {
			return err
		}
	}
	err := work()
	if !errors.Is(err, t.queue.outOfMemory) || t.IsExclusive() {
		return err
	}
	t.Release()
	if err := t.reserve(t.queue.quota.limitBytes); err != nil {
		return err
	}
	return work()
}

func (t *QueueTicket) reserve(bytes int64) (err error) {
	t.reservedBytes, err = t.queue.quota.acquire(t.ctx, bytes)
	return err
}

// IsExclusive reports whether the ticket has the whole limit, so that no other query is admitted.
func (t *QueueTicket) IsExclusive() bool { return t.reservedBytes == t.queue.quota.limitBytes }

// Release ends the admission. The next Run waits for it again.
func (t *QueueTicket) Release() {
	t.queue.quota.release(t.reservedBytes)
	t.reservedBytes = 0
}
