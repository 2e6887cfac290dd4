package buffer

import "context"

const (
	// LargeMessageBytes is the length above which a client's message needs MessageQuota.Reserve.
	LargeMessageBytes = 1 << 20
	// maxDiscountedBytes is the largest reservation that counts as no more than the message quota, so that
	// long statement texts run under any budget.
	maxDiscountedBytes = 64 << 20
)

// MessageQuota limits concurrent client messages to a quarter of a budget, which leaves memory for their
// statements to run.
type MessageQuota struct {
	pool  *pool
	quota fifoQuota
}

// NewMessageQuota returns a quota whose messages are charged to budget. All connections must share one.
func NewMessageQuota(budget *Budget) *MessageQuota {
	return &MessageQuota{pool: budget.pool, quota: newFIFOQuota(budget.Limit() / 4)}
}

// Reserve reserves the memory for a client's message before it is read. The caller must call release
// once, when the message has been handled. The error is 53200, or that of ctx.
//
// Messages first queue for the message quota; one that is larger takes all of it. After idleSessionTimeout a
// message goes on without quota, since the holders may have stalled or be waiting for its session.
func (m *MessageQuota) Reserve(ctx context.Context, bytes int64) (release func(), err error) {
	if m.pool.limit > 0 && bytes > max(m.pool.limit, maxDiscountedBytes) {
		return nil, m.pool.newOutOfMemoryError()
	}
	queueCtx, cancel := context.WithTimeout(ctx, idleSessionTimeout)
	defer cancel()
	grantedBytes, queueErr := m.quota.acquire(queueCtx, bytes)
	if queueErr == nil && m.pool.limit > 0 && bytes <= maxDiscountedBytes {
		bytes = grantedBytes
	}
	admission := newAdmission(m.pool, nil)
	reservation := admission.budget.NewReservation()
	release = func() {
		reservation.Release()
		m.quota.release(grantedBytes)
	}
	if err = ctx.Err(); err == nil {
		err = admission.Run(ctx, func() error { return reservation.Grow(bytes) })
	}
	if err != nil {
		release()
		return nil, err
	}
	return release, nil
}
