package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"regexp"
	"time"
)

var readyLine = regexp.MustCompile(`psql -h (\S+) -p (\d+) -U gsql gsql`)

// server is a running gsqld. Only one that this process started has a pid, and can be stopped.
type server struct {
	url  string
	pid  int
	stop func()
}

// startServer runs gsqld on free ports and waits until it is ready. Its start-up lines, which name
// the engine, go to out, and its later ones to standard error.
func startServer(ctx context.Context, binary, dataDir, importDir string, out io.Writer) (*server, error) {
	ctx, cancel := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, binary,
		"--listen", "127.0.0.1:0", "--http", "127.0.0.1:0", "--data", dataDir, "--import-dir", importDir)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 10 * time.Second
	output, err := cmd.StdoutPipe()
	if err == nil {
		cmd.Stderr = cmd.Stdout
		err = cmd.Start()
	}
	if err != nil {
		cancel()
		return nil, err
	}
	stop := func() {
		cancel()
		_ = cmd.Wait() // it reports the interrupt
	}

	lines := bufio.NewScanner(output)
	for lines.Scan() {
		match := readyLine.FindStringSubmatch(lines.Text())
		if match == nil {
			fmt.Fprintln(out, "gsqld: ", lines.Text())
			continue
		}
		go func() {
			for lines.Scan() {
				fmt.Fprintln(os.Stderr, "gsqld: ", lines.Text())
			}
		}()
		address := net.JoinHostPort(match[1], match[2])
		return &server{url: "postgres://gsql@" + address + "/gsql?sslmode=disable", pid: cmd.Process.Pid, stop: stop}, nil
	}
	stop()
	return nil, errors.New("it ended before it was ready")
}
