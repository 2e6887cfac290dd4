package cuda

import (
	"bytes"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/gsqld/gsqld/internal/testenv"
)

const emptyKernel = "KERNEL(int, a) {}"

func testCompiler(t *testing.T) *Compiler {
	compiler, err := LoadCompiler()
	if err != nil {
		testenv.Missing(t, "%v", err)
	}
	t.Cleanup(compiler.Close)
	return compiler
}

func TestKilledWorkerIsReplaced(t *testing.T) {
	compiler := testCompiler(t)
	if err := compiler.startWorkers("sm_90"); err != nil {
		t.Fatal(err)
	}
	for range cap(compiler.idleWorkers) {
		w := <-compiler.idleWorkers
		if w != nil {
			if err := w.process.Process.Kill(); err != nil {
				t.Error(err)
			}
		}
		compiler.idleWorkers <- w
	}
	if image, err := compiler.Compile("", emptyKernel, "sm_90"); err != nil || !bytes.HasPrefix(image, []byte("\x7fELF")) {
		t.Errorf("got %d bytes: %v", len(image), err)
	}
}

func TestCompileErrorIncludesLog(t *testing.T) {
	_, err := testCompiler(t).Compile("", "KERNEL(int, a) { missing(); }", "sm_90")
	if err == nil || !strings.Contains(err.Error(), `"missing" is undefined`) {
		t.Errorf("got %v", err)
	}
}

// The Go runtime crashes if a signal arrives on a goroutine stack, as it does if a library has cleared
// SA_ONSTACK.
func TestSignalsStillArriveAfterCompiling(t *testing.T) {
	arrived := make(chan os.Signal, 1)
	signal.Notify(arrived, syscall.SIGINT, syscall.SIGTERM, syscall.SIGXFSZ)
	defer signal.Stop(arrived)
	if _, err := testCompiler(t).Compile("", emptyKernel, "sm_90"); err != nil {
		t.Fatal(err)
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for _, sent := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGXFSZ} {
		if err := syscall.Tgkill(os.Getpid(), syscall.Gettid(), sent); err != nil {
			t.Fatal(err)
		}
		if got := <-arrived; got != sent {
			t.Errorf("sent %v, and got %v", sent, got)
		}
	}
}
