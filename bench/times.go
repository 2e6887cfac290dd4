package main

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// times holds a query's first run and the median of the later ones.
type times struct {
	Cold, Hot time.Duration
}

func (t times) plus(u times) times { return times{t.Cold + u.Cold, t.Hot + u.Hot} }

// stopwatch says how a query is timed.
type stopwatch struct {
	hotRuns int
	// process, if not 0, is the one whose processor time counts instead of the time that passes.
	process int
}

func (w stopwatch) now() time.Duration {
	clock := int32(unix.CLOCK_MONOTONIC)
	if w.process != 0 {
		clock = int32(^w.process<<3 | 2) // as clock_getcpuclockid makes it
	}
	var t unix.Timespec
	_ = unix.ClockGettime(clock, &t) // it fails only if the process is gone, and then so does the query
	return time.Duration(t.Nano())
}

// measure calls run once cold and then hot. It returns every result, so that checking them stays
// outside the times.
func measure[Result any](w stopwatch, run func() (Result, error)) (times, []Result, error) {
	durations := make([]time.Duration, 1+w.hotRuns)
	results := make([]Result, 1+w.hotRuns)
	for i := range durations {
		start := w.now()
		result, err := run()
		if err != nil {
			return times{}, nil, err
		}
		durations[i], results[i] = w.now()-start, result
	}
	return times{Cold: durations[0], Hot: median(durations[1:])}, results, nil
}

func median(durations []time.Duration) time.Duration {
	sorted := slices.Sorted(slices.Values(durations))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
