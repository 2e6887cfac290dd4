package client_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/gsqld/gsqld/client"
)

// holderVariable turns the test binary into a client that holds three leases until its input ends.
const holderVariable = "GSQL_TEST_HOLDER"

func holdLeases(order string) error {
	var r route
	var url string
	if _, err := fmt.Sscan(order, &r.gpu, &r.delivery, &url); err != nil {
		return err
	}
	c, err := client.Connect(context.Background(), url)
	if err != nil {
		return err
	}
	var kept []*held
	for first := range 3 {
		h, err := r.keep(context.Background(), c, first)
		if err != nil {
			return err
		}
		kept = append(kept, h)
	}
	fmt.Println("holding")
	_, _ = io.Copy(io.Discard, os.Stdin)
	for first, h := range kept {
		if err := h.countsFrom(first); err != nil {
			return err
		}
	}
	return nil
}

func (f *fixture) spawnHolder() (*process, io.Closer) {
	command := exec.Command(must(os.Executable())(f.T))
	command.Env = append(os.Environ(), fmt.Sprintf("%s=%t %d %s", holderVariable, f.gpu, f.delivery, f.url))
	input := must(command.StdinPipe())(f.T)
	holder, _ := spawn(f.T, command, "holding")
	return holder, input
}

func (f *fixture) awaitNoLeases() {
	f.Helper()
	f.await("the leases' memory is back", func() bool { return value[int64](f, "SELECT lease_bytes FROM gsql_server") == 0 })
	f.wantLeases(0)
}

func TestAClientThatEndsGivesItsMemoryBack(t *testing.T) {
	onEachRoute(t, func(f *fixture) {
		killed, _ := f.spawnHolder()
		f.wantLeases(3)
		_ = killed.end(syscall.SIGKILL)
		f.awaitNoLeases()

		exiting, input := f.spawnHolder()
		f.wantLeases(3)
		check(f.T, input.Close(), exiting.Wait())
		if said := exiting.stderr(); said != "" {
			f.Errorf("a client that exits with rows alive says %q", said)
		}
		f.awaitNoLeases()
	})
}

func TestRowsOutliveAKilledServer(t *testing.T) {
	onEachRoute(t, func(f *fixture) {
		h, unread := f.kept(1), f.opened(countFrom, 2)
		_ = f.server.end(syscall.SIGKILL)
		late := must(unread.hold())(f.T)
		check(f.T, h.countsFrom(1), late.countsFrom(2), h.release(), late.release(), unread.close())
		if _, err := f.keep(f.Context(), f.client, 0); err == nil {
			f.Error("a dead server answered")
		}
	})
}

// On a GPU the server has loaded CUDA and NVRTC, and run a kernel, by the time of the signal.
func TestTheServerExitsCleanlyOnSIGTERM(t *testing.T) {
	onEachRoute(t, func(f *fixture) {
		h := f.kept(1)
		check(f.T, f.server.end(syscall.SIGTERM))
		if said := f.server.stderr(); said != "" {
			f.Errorf("the server says %q", said)
		}
		if f.delivery == client.ByDescriptor { // CUDA promises nothing of a handle whose memory was freed.
			check(f.T, h.countsFrom(1))
		}
		check(f.T, h.release())
	})
}
