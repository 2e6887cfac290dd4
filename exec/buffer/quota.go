package buffer

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// fifoQuota grants shares of limitBytes in arrival order. It reserves no memory.
type fifoQuota struct {
	limitBytes int64
	semaphore  *semaphore.Weighted
}

func newFIFOQuota(limitBytes int64) fifoQuota {
	return fifoQuota{limitBytes: limitBytes, semaphore: semaphore.NewWeighted(limitBytes)}
}

// acquire waits for bytes, or for all of limitBytes if bytes is larger, and returns the amount to release.
// If ctx ends first, it returns 0 and the cause.
func (q fifoQuota) acquire(ctx context.Context, bytes int64) (grantedBytes int64, err error) {
	grantedBytes = min(bytes, q.limitBytes)
	if q.semaphore.Acquire(ctx, grantedBytes) != nil {
		return 0, context.Cause(ctx)
	}
	return grantedBytes, nil
}

func (q fifoQuota) release(grantedBytes int64) { q.semaphore.Release(grantedBytes) }
