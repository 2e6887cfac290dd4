package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gsqld/gsqld/client"
)

var soakDuration = flag.Duration("soak", 2*time.Second, "how long TestSoak keeps its connections busy")

const (
	soakConnections = 64
	// heapToleranceBytes allows for what a server keeps by design, such as its latest statements and kernels.
	heapToleranceBytes = 8 << 20
	// driverDescriptorTolerance allows for descriptors that CUDA keeps for each stream. One that leaked with each
	// export would pass it within seconds.
	driverDescriptorTolerance = soakConnections
)

// TestSoak runs a mixed workload and checks every result. Afterwards the server must hold no more resources
// than after a short warm-up round.
func TestSoak(t *testing.T) {
	_, noGPU := os.Stat("/dev/nvidiactl")
	flags := []string{"--memory", "64MB"}
	if noGPU == nil {
		flags = append(flags, "--device", "0")
	}
	p := launchServer(t, newDataDirectory(t), flags...)
	s := &soak{serverProcess: p, gpu: noGPU == nil}
	s.executeAsAdmin("CREATE USER analyst PASSWORD 'secret'")

	s.runRound(2, 0)
	before := s.waitUntilIdle(func(now, previous resourceUsage) bool {
		return now.goroutines == previous.goroutines && now.descriptors == previous.descriptors
	})
	s.runRound(soakConnections, *soakDuration)
	t.Logf("%d actions on %d connections in %v; GPU: %t", s.actions.Load(), soakConnections, *soakDuration, s.gpu)
	t.Logf("before: %+v", before)
	t.Logf("after:  %+v", s.waitUntilIdle(func(now, _ resourceUsage) bool {
		return now.goroutines <= before.goroutines && now.descriptors <= before.descriptors && now.heap <= before.heap+heapToleranceBytes &&
			now.driverDescriptors <= before.driverDescriptors+driverDescriptorTolerance
	}))
	if onGPU := p.metrics()[`gsql_statement_duration_seconds_count{engine="gpu"}`]; s.gpu && onGPU == 0 {
		t.Error("no statement ran on the GPU")
	}
	if log, err := p.stop(); err != nil || log != "" { // The race detector reports there too.
		t.Error("the server did not end quietly")
	}
}

type soak struct {
	*serverProcess
	gpu     bool
	actions atomic.Int64
}

func (s *soak) executeAsAdmin(text string) {
	s.t.Helper()
	conn := dial(s.t, s.address)
	defer conn.Close(s.t.Context())
	if _, err := conn.Exec(s.t.Context(), text); err != nil {
		s.t.Fatal(err)
	}
}

// runRound has the connections do each kind of action at least once between them, and leaves no table.
func (s *soak) runRound(connections int, length time.Duration) {
	s.executeAsAdmin(soakSchema)
	// The timeout turns a hang into a failure.
	ctx, cancel := context.WithTimeout(s.t.Context(), length+3*time.Minute)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	end := time.Now().Add(length)
	var opening atomic.Int64
	for id := range connections {
		group.Go(func() (err error) {
			address := s.address + " pool_max_conns=1"
			if id%2 == 1 {
				address += " user=analyst password=secret"
			}
			w := &worker{ctx: ctx, id: id, gpu: s.gpu, random: rand.New(rand.NewPCG(uint64(id), uint64(connections)))}
			if w.client, err = client.Connect(ctx, address); err != nil {
				return err
			}
			defer w.client.Close()
			for {
				next := int(opening.Add(1)) - 1
				if next >= len(soakActions) {
					if time.Now().After(end) {
						return w.checkLedger()
					}
					next = w.random.IntN(len(soakActions))
				}
				if err := soakActions[next].run(w); err != nil {
					return fmt.Errorf("connection %d, %s: %w", id, soakActions[next].name, err)
				}
				s.actions.Add(1)
			}
		})
	}
	if err := group.Wait(); err != nil {
		s.t.Fatal(err)
	}
	s.executeAsAdmin("DROP TABLE facts, accounts, ledger")
}

// resourceUsage is a snapshot of the resources that a server holds.
type resourceUsage struct{ goroutines, descriptors, driverDescriptors, heap, sessions, leases, host, gpu int64 }

// countDescriptors counts the server's open files, separating the kinds that CUDA opens.
func (s *soak) countDescriptors() (own, driver int64) {
	links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", s.Process.Pid))
	for _, link := range links {
		target, err := os.Readlink(link)
		switch {
		case err != nil: // It has just been closed.
		case s.gpu && driverFile.MatchString(target):
			driver++
		default:
			own++
		}
	}
	return own, driver
}

var driverFile = regexp.MustCompile(`^/dev/nvidia|^anon_inode:\[eventfd|^pipe:`)

// waitUntilIdle waits until no session, lease or reserved memory is left and done returns true.
func (s *soak) waitUntilIdle(done func(now, previous resourceUsage) bool) (now resourceUsage) {
	s.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); {
		_ = s.Process.Signal(syscall.SIGUSR1)
		time.Sleep(200 * time.Millisecond)
		previous := now
		own, driver := s.countDescriptors() // Before the request for metrics opens one more.
		metrics := s.metrics()
		sumMetrics := func(names ...string) (sum int64) {
			for _, name := range names {
				value, known := metrics[name]
				if sum += int64(value); !known {
					s.t.Fatalf("there is no metric %s", name)
				}
			}
			return sum
		}
		now = resourceUsage{
			descriptors: own, driverDescriptors: driver, goroutines: sumMetrics("go_goroutines"), heap: sumMetrics("go_memstats_heap_alloc_bytes"),
			sessions: sumMetrics(`gsql_sessions{state="active"}`, `gsql_sessions{state="idle"}`,
				`gsql_sessions{state="idle in transaction"}`, `gsql_sessions{state="idle in transaction (aborted)"}`),
			leases: sumMetrics("gsql_leases"), host: sumMetrics("gsql_host_memory_bytes"), gpu: sumMetrics("gsql_gpu_memory_bytes"),
		}
		if now.sessions == 0 && now.leases == 0 && now.host == 0 && now.gpu == 0 && done(now, previous) {
			return now
		}
	}
	s.t.Fatalf("the server still holds %+v", now)
	return now
}
