package sqltest

import (
	"testing"

	"github.com/gsqld/gsqld/exec/gpu"
	"github.com/gsqld/gsqld/exec/gpu/cuda"
	"github.com/gsqld/gsqld/exec/gpu/hostdevice"
	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/test/sql/testserver"
)

// TestCPU keeps its tables on disk, as the server does.
func TestCPU(t *testing.T) {
	replayCorpus(t, CPU, func(t *testing.T) session.Config { return session.Config{Store: testserver.OpenDataDirectory(t)} })
}

// TestCPUUnoptimized holds the optional rewrites to the answers of the plain plan, and puts a batch
// boundary inside even the smallest table.
func TestCPUUnoptimized(t *testing.T) {
	replayCorpus(t, CPU, func(*testing.T) session.Config {
		return session.Config{SkipOptionalRewrites: true, BatchRows: 3}
	})
}

// TestHostDevice runs the generated kernels on the host, with chunks so small that sinks accumulate
// over many launches.
func TestHostDevice(t *testing.T) {
	replayCorpus(t, GPU, func(t *testing.T) session.Config {
		return session.Config{GPU: testserver.HostEngine(t, hostdevice.Open, gpu.Config{ChunkRows: 256})}
	})
}

// TestGPU is the only test that may skip in CI.
func TestGPU(t *testing.T) {
	replayCorpus(t, GPU, func(t *testing.T) session.Config {
		dev, err := cuda.Open(0)
		if err != nil {
			t.Skipf("no GPU: %v", err)
		}
		return session.Config{GPU: testserver.Engine(t, dev, gpu.Config{})}
	})
}

// replayCorpus gives each script a server of its own.
func replayCorpus(t *testing.T, engine Engine, configure func(*testing.T) session.Config) {
	forEachScript(t, func(t *testing.T, _ string, script *Script) Outcome {
		return script.Replay(t.Context(), connect(t, testserver.Start(t, configure(t))), engine)
	})
}
