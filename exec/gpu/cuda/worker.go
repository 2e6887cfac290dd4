package cuda

// #include "worker.h"
import "C"

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// worker is a process that runs NVRTC. Inside the server, NVRTC would compile mostly one kernel at a
// time, take over SIGINT and SIGTERM, and end the server if it crashed.
//
// A request is its size, and then the source and each option with NULs between. A reply is NVRTC's
// status, a size, and the image or the log. The process ends when its input does.
type worker struct {
	process  *exec.Cmd
	requests io.WriteCloser
	replies  *os.File
}

// errWorkerExited is wrapped by the error of a worker that can take no more requests.
var errWorkerExited = errors.New("the process that runs NVRTC ended")

func startWorker(library, builtins string) (*worker, error) {
	replies, childEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childEnd.Close()
	w := &worker{replies: replies, process: &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{C.WORKER_NAME, library, builtins}, ExtraFiles: []*os.File{childEnd},
		// A separate process group keeps Ctrl-C from reaching it while the server drains.
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}}
	if w.requests, err = w.process.StdinPipe(); err == nil {
		err = w.process.Start()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting a process for NVRTC: %w", err), replies.Close())
	}
	return w, nil
}

func (w *worker) compile(source string, options []string) ([]byte, error) {
	request := source + "\x00" + strings.Join(options, "\x00")
	var reply struct{ Status, Size uint64 }
	_, err := w.requests.Write(append(binary.NativeEndian.AppendUint64(nil, uint64(len(request))), request...))
	if err == nil {
		err = binary.Read(w.replies, binary.NativeEndian, &reply)
	}
	output := make([]byte, reply.Size)
	if err == nil {
		_, err = io.ReadFull(w.replies, output)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: %s", errWorkerExited, w.stop())
	case reply.Status != 0:
		return nil, fmt.Errorf("NVRTC failed with status %d: %s", reply.Status, bytes.TrimRight(output, "\x00"))
	default:
		return output, nil
	}
}

// stop closes the pipes, waits for the process and describes its exit status.
func (w *worker) stop() string {
	_ = errors.Join(w.requests.Close(), w.replies.Close(), w.process.Wait())
	return w.process.ProcessState.String()
}
