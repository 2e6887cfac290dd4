package hostdevice

import (
	"runtime"
	"sync"
)

// buildQueue batches the kernels submitted while all cores are compiling into one g++ run. Starting g++ and
// compiling the library's functions cost several times as much as one more kernel.
type buildQueue struct {
	header string
	build  func([]*buildJob) error
	// buildSlots is a semaphore that limits concurrent builds.
	buildSlots chan struct{}

	mutex sync.Mutex
	// unfinished has the jobs that wait or are being built, by path.
	unfinished map[string]*buildJob
	waiting    []*buildJob
}

type buildJob struct {
	path, source string
	done         chan struct{}
	err          error
}

func newBuildQueue(header string, build func([]*buildJob) error) *buildQueue {
	return &buildQueue{header: header, build: build, buildSlots: make(chan struct{}, runtime.GOMAXPROCS(0)), unfinished: map[string]*buildJob{}}
}

// submit returns when source has been built at path.
func (q *buildQueue) submit(path, source string) error {
	q.mutex.Lock()
	j := q.unfinished[path]
	if j == nil {
		j = &buildJob{path: path, source: source, done: make(chan struct{})}
		q.unfinished[path], q.waiting = j, append(q.waiting, j)
	}
	q.mutex.Unlock()

	select {
	case q.buildSlots <- struct{}{}:
		q.buildWaiting()
		<-q.buildSlots
	case <-j.done:
	}
	<-j.done
	return j.err
}

func (q *buildQueue) buildWaiting() {
	q.mutex.Lock()
	jobs := q.waiting
	q.waiting = nil
	q.mutex.Unlock()
	if len(jobs) == 0 {
		return
	}
	err := q.build(jobs)
	for _, j := range jobs {
		if j.err = err; err != nil && len(jobs) > 1 { // Only the faulty kernel may fail.
			j.err = q.build([]*buildJob{j})
		}
		q.mutex.Lock()
		delete(q.unfinished, j.path)
		q.mutex.Unlock()
		close(j.done)
	}
}
