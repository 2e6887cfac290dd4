package main

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/gsqld/gsqld/exec/gpu/cuda"
)

// options are the server's flags.
type options struct {
	dataFlag
	Listen    string `env:"GSQL_LISTEN" default:"${listen}" help:"Serve PostgreSQL's protocol at this HOST:PORT."`
	HTTP      string `env:"GSQL_HTTP" default:"127.0.0.1:8433" help:"Serve the console and the HTTP API at this HOST:PORT."`
	ImportDir string `env:"GSQL_IMPORT_DIR" type:"path" placeholder:"DIR" help:"Let SQL read and write the files under DIR. By default it has no files."`
	deviceFlag
	GPUMemory   byteSize `env:"GSQL_GPU_MEMORY" placeholder:"SIZE" help:"Take at most SIZE of the GPU's memory, such as 16GB. The default is 80% of it."`
	Memory      byteSize `env:"GSQL_MEMORY" placeholder:"SIZE" help:"Let queries, loads, key indexes and host leases hold at most SIZE of the host's memory. The default is half of it."`
	LeaseMemory byteSize `env:"GSQL_LEASE_MEMORY" placeholder:"SIZE" help:"Let each role's leases hold at most SIZE. The default is what the two memory limits allow."`
	LeaseCount  uint     `env:"GSQL_LEASE_COUNT" default:"4096" help:"Let each role have at most this many leases, or any number if 0."`

	PasswordFile   string `env:"GSQL_PASSWORD_FILE" placeholder:"FILE" help:"Set the password of role gsql to the first line of FILE."`
	TLSCert        string `env:"GSQL_TLS_CERT" placeholder:"FILE" help:"Serve both addresses over TLS, with the PEM certificate chain in FILE. Beyond loopback the default is a self-signed certificate."`
	TLSKey         string `env:"GSQL_TLS_KEY" placeholder:"FILE" help:"Read the certificate's private key from FILE."`
	HTTPPlaintext  bool   `env:"GSQL_HTTP_PLAINTEXT" help:"Serve --http without TLS, for a reverse proxy in front. Every HTTP login then needs a password."`
	MaxConnections uint   `env:"GSQL_MAX_CONNECTIONS" default:"1000" help:"Allow at most this many sessions, or any number if 0."`

	ExitOnGPUFailure bool          `env:"GSQL_EXIT_ON_GPU_FAILURE" help:"Drain and exit with status 1 when the GPU fails, instead of continuing on the CPU."`
	LogFormat        string        `env:"GSQL_LOG_FORMAT" enum:"text,json" default:"text" help:"Write the log as text or json."`
	LogLevel         slog.Level    `env:"GSQL_LOG_LEVEL" default:"info" help:"Log from this level up: debug, which logs each statement, info, warn or error."`
	LogSlow          time.Duration `env:"GSQL_LOG_SLOW" placeholder:"DURATION" help:"Log each statement that takes DURATION, such as 500ms."`
	Sample           bool          `env:"GSQL_SAMPLE" help:"Start with a small generated schema."`
}

// Validate checks --import-dir and applies the default of --memory. The parser calls it.
func (o *options) Validate() error {
	o.Memory = cmp.Or(o.Memory, getHostMemory()/2)
	if o.ImportDir == "" {
		return nil
	}
	if info, err := os.Stat(o.ImportDir); err != nil {
		return fmt.Errorf("--import-dir: %w", err)
	} else if !info.IsDir() {
		return fmt.Errorf("--import-dir: %s is not a directory", o.ImportDir)
	}
	return nil
}

func (o *options) newLogger(out io.Writer) *slog.Logger {
	settings := &slog.HandlerOptions{Level: o.LogLevel}
	if o.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(out, settings))
	}
	return slog.New(slog.NewTextHandler(out, settings))
}

type dataFlag struct {
	Data string `env:"GSQL_DATA" default:"./gsql-data" help:"The data directory, which holds the server's files."`
}

type deviceFlag struct {
	Device deviceName `env:"GSQL_DEVICE" placeholder:"N|UUID|none" help:"Use this GPU, or only the CPU. The default is GPU 0 if it works."`
}

// deviceName is a GPU's ordinal or UUID, anyDevice or noDevice.
type deviceName string

const (
	anyDevice deviceName = ""
	noDevice  deviceName = "none"
)

func (d *deviceName) UnmarshalText(text []byte) error {
	*d = deviceName(text)
	if _, err := cuda.ParseSelector(string(text)); err != nil && *d != noDevice {
		return fmt.Errorf("expected a GPU's number, its UUID as nvidia-smi -L prints it, or none, not %q", text)
	}
	return nil
}
