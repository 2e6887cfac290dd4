package hostdevice

import (
	"errors"
	"slices"
	"testing"
)

func TestBatchBuildFailsOnlyInvalidKernel(t *testing.T) {
	fault := errors.New("fault")
	var sizes []int
	q := newBuildQueue("", func(jobs []*buildJob) error {
		sizes = append(sizes, len(jobs))
		if slices.ContainsFunc(jobs, func(j *buildJob) bool { return j.source == "faulty" }) {
			return fault
		}
		return nil
	})
	faulty := &buildJob{path: "a", source: "faulty", done: make(chan struct{})}
	q.waiting = append(q.waiting, faulty)
	if err := q.submit("b", "sound"); err != nil || !errors.Is(faulty.err, fault) || !slices.Equal(sizes, []int{2, 1, 1}) {
		t.Errorf("the sound kernel got %v and the faulty one %v, in builds of %v", err, faulty.err, sizes)
	}
}
