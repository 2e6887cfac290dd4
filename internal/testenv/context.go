package testenv

import "context"

// ExpiringContext reports cancellation once Err has been called more than PollCount times.
type ExpiringContext struct {
	context.Context
	PollCount int
}

// Err decrements PollCount.
func (c *ExpiringContext) Err() error {
	if c.PollCount--; c.PollCount < 0 {
		return context.Canceled
	}
	return nil
}
