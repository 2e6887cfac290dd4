package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gsqld/gsqld/format/files"
)

// getTerminalWriter returns f if it is a terminal, and otherwise io.Discard.
func getTerminalWriter(f *os.File) io.Writer {
	if _, err := unix.IoctlGetTermios(int(f.Fd()), unix.TCGETS); err != nil {
		return io.Discard
	}
	return f
}

// showProgress redraws a bar until stop erases it.
func showProgress(terminal io.Writer, label string, progress *files.Progress) (stop func()) {
	const width, eraseLine = 30, "\r\x1b[K"
	stopped := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for ticks := time.Tick(100 * time.Millisecond); ; {
			size := max(progress.Size.Load(), 1)
			done := min(progress.Bytes.Load(), size) // Some options need a second pass.
			bar := strings.Repeat("#", int(width*done/size))
			fmt.Fprintf(terminal, "%s%-10s [%-*s] %3d%% of %.1f MB", eraseLine, label, width, bar, 100*done/size, float64(size)/(1<<20))
			select {
			case <-ticks:
			case <-stopped:
				fmt.Fprint(terminal, eraseLine)
				return
			}
		}
	})
	return func() {
		close(stopped)
		drawing.Wait()
	}
}
