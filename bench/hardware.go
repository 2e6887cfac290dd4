package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

func describeHardware(ctx context.Context, out io.Writer) {
	fmt.Fprintf(out, "Host:   %s, %d cores, %s of memory\n",
		procField("/proc/cpuinfo", "model name"), runtime.GOMAXPROCS(0), procField("/proc/meminfo", "MemTotal"))
	cards, err := exec.CommandContext(ctx, "nvidia-smi", "--query-gpu=name,memory.total,driver_version", "--format=csv,noheader").Output()
	if err != nil {
		cards = []byte("none that nvidia-smi lists\n")
	}
	for card := range strings.Lines(string(cards)) {
		fmt.Fprint(out, "GPU:    ", card)
	}
}

// procField returns the first value of a field in a file of "name: value" lines.
func procField(file, field string) string {
	text, _ := os.ReadFile(file) // a file that cannot be read has no fields
	for line := range strings.Lines(string(text)) {
		if name, value, _ := strings.Cut(line, ":"); strings.TrimSpace(name) == field {
			return strings.TrimSpace(value)
		}
	}
	return "unknown"
}
