// Command gsqld is a SQL server that runs queries on a GPU and speaks PostgreSQL's protocol.
//
// The default command, serve, opens the data directory and the GPU, creates a session.Database, and serves it
// through pgwire and web until a signal starts a graceful shutdown. The other commands are load, backup,
// doctor and version; commandLine declares them all.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
)

// commandLine declares the commands. Each has a Run method.
type commandLine struct {
	Serve        options          `cmd:"" default:"withargs" help:"Run the server. This is the default command; gsqld serve --help lists its flags."`
	Load         loadCommand      `cmd:"" help:"Send CSV, JSON lines, Parquet or Arrow files to a running server, as one table."`
	Backup       backupCommand    `cmd:"" help:"Copy what is committed to a new directory, whether or not a server is running. To restore, start gsqld with --data there."`
	Doctor       doctorCommand    `cmd:"" help:"Check NVIDIA's driver and NVRTC, and read a result from a temporary server in each way that clients can."`
	Version      versionCommand   `cmd:"" help:"Print the release and the commit."`
	PrintVersion kong.VersionFlag `name:"version" hidden:""`
}

// outputStreams holds a command's writers. terminal receives progress bars, and discards them if stderr is not
// a terminal.
type outputStreams struct{ out, terminal io.Writer }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	err := runCommand(ctx, os.Args[1:], outputStreams{os.Stdout, getTerminalWriter(os.Stderr)})
	if _, isUsageError := errors.AsType[*kong.ParseError](err); isUsageError {
		fmt.Fprintf(os.Stderr, "gsqld: %v\nRun gsqld --help for the commands, and gsqld serve --help for the server's flags.\n", err)
		os.Exit(2)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "gsqld:", err)
		os.Exit(1)
	}
}

func runCommand(ctx context.Context, args []string, output outputStreams) error {
	parsed, err := parseCommandLine(new(commandLine), args)
	if err != nil {
		return err
	}
	parsed.BindTo(ctx, (*context.Context)(nil))
	return parsed.Run(output)
}

// parseCommandLine reads the GSQL_* variables and then the flags, which win. An empty variable is unset.
func parseCommandLine(commands *commandLine, args []string) (*kong.Context, error) {
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GSQL_") && value == "" {
			os.Unsetenv(name)
		}
	}
	return kong.Must(commands, kong.Name("gsqld"), kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Vars{"version": formatVersion(), "listen": "127.0.0.1:5433"}).Parse(args)
}

// Run serves until ctx ends.
func (o *options) Run(ctx context.Context, output outputStreams) error {
	limitHeap(int64(o.Memory), int64(getHostMemory()))
	// The ballast is never touched, and so never resident. While it lives, Go lets garbage grow by as much
	// between collections; a nearly empty heap would be collected many times a query.
	ballast := make([]byte, min(o.Memory/8, 128<<20))
	defer runtime.KeepAlive(ballast)
	return run(ctx, *o, output.out, o.newLogger(os.Stderr))
}
