package gpu_test

import (
	"runtime"
	"testing"

	"github.com/gsqld/gsqld/exec/gpu"
)

// Go turns SIGSEGV into a panic only while its own handler is in place. On a GPU, the query makes
// both the driver and NVRTC run first.
func TestANilDereferenceIsStillRecovered(t *testing.T) {
	onEachDevice(t, gpu.Config{}, func(c *client) {
		c.exec("CREATE TABLE t AS SELECT n FROM generate_series(1, 10) AS g(n)")
		if sum, err := c.query("SELECT sum(n) FROM t"); err != nil || sum != "55" || c.launches.Load() == 0 {
			c.Fatalf("got %s after %d launches: %v", sum, c.launches.Load(), err)
		}
		recovered := make(chan any)
		for range 64 {
			go func() {
				defer func() { recovered <- recover() }()
				dereference(nil)
			}()
		}
		for range 64 {
			if fault, ok := (<-recovered).(runtime.Error); !ok {
				c.Errorf("recovered %v", fault)
			}
		}
	})
}

//go:noinline
func dereference(p *int) { *p++ }
