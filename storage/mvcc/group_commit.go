package mvcc

import (
	"sync"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/storage/internal/vfs"
)

// commitQueue implements group commit: the commits that arrive during one Backend.Save share the next, and its syncs.
type commitQueue struct {
	mutex sync.Mutex
	// pending starts with the leader, whose goroutine saves the whole group.
	pending []*queuedCommit
}

type queuedCommit struct {
	change func(latest *catalog.Snapshot) (*catalog.Snapshot, error)
	err    error
	// wake receives true if the commit is done, and false if it has become the leader.
	wake chan bool
}

// Publish replaces the latest snapshot with the result of change, which must derive from its argument. No reader
// sees the result before it is durable. change may run on another goroutine.
func (s *Store) Publish(change func(latest *catalog.Snapshot) (*catalog.Snapshot, error)) error {
	own := &queuedCommit{change: change, wake: make(chan bool, 1)}
	if isLeader := s.queue.enqueue(own); isLeader || !<-own.wake {
		group := s.queue.getPending()
		s.commitGroup(group)
		s.queue.dequeue(len(group))
	}
	return own.err
}

func (q *commitQueue) enqueue(c *queuedCommit) (isLeader bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.pending = append(q.pending, c)
	return len(q.pending) == 1
}

func (q *commitQueue) getPending() []*queuedCommit {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return q.pending
}

func (q *commitQueue) dequeue(done int) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for _, c := range q.pending[1:done] {
		c.wake <- true
	}
	if q.pending = append([]*queuedCommit(nil), q.pending[done:]...); len(q.pending) > 0 {
		q.pending[0].wake <- false
	}
}

// commitGroup applies the changes in order, and saves those that succeed in one step.
func (s *Store) commitGroup(group []*queuedCommit) {
	latest := s.latest.Load()
	next, dependent := latest, group[:0]
	for i, c := range group {
		c.err = vfs.RunWithRecovery(func() error {
			changed, err := c.change(next)
			if err == nil {
				next = changed
			}
			return err
		})
		if c.err == nil && len(dependent) == 0 {
			dependent = group[i:]
		}
	}
	if len(dependent) == 0 {
		return
	}
	if err := vfs.RunWithRecovery(func() error {
		return s.backend.Save(catalog.Diff(latest, next), func() { s.latest.Store(next.ClearWriteSet()) })
	}); err != nil {
		// That includes rejected commits, which may have conflicted with a change that is now discarded.
		for _, c := range dependent {
			c.err = new(*sqlerr.From(err))
		}
	}
}
