package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// createDirectories chooses where the files go. cleanUp removes those that are not kept, even after an error.
func (b *bench) createDirectories() (cleanUp func(), err error) {
	var made []string
	cleanUp = func() {
		for _, dir := range made {
			os.RemoveAll(dir)
		}
	}
	// directory lies in the one that the user named, or else in a temporary one under parent.
	directory := func(named, parent string) string {
		var makeErr, absErr error
		if named == "" {
			named, makeErr = os.MkdirTemp(parent, "gsqld-bench-")
			made = append(made, named)
		}
		dir, absErr := filepath.Abs(filepath.Join(named, b.label()))
		if err = errors.Join(err, makeErr, absErr); err == nil {
			err = os.MkdirAll(dir, 0o755)
		}
		return dir
	}
	if b.stateDir != "" && filepath.Clean(b.stateDir) == filepath.Clean(b.dir) {
		return cleanUp, errors.New("--state and --dir must differ: the server does not import from a directory that holds its tables")
	}
	b.workDir = directory(b.stateDir, "")
	b.data = &dataset{
		duckDBFile: filepath.Join(directory(b.dir, ""), "tables.duckdb"),
		parquetDir: directory(b.dir, getStagingParent()),
		kept:       b.dir != "",
	}
	return cleanUp, err
}

// label tells the data of one suite and variant from another's.
func (b *bench) label() string {
	label := fmt.Sprintf("%s-sf%g", b.suite.name, b.scale)
	if b.seed != 1 {
		label += fmt.Sprintf("-seed%d", b.seed)
	}
	return label
}

// getStagingParent is where the Parquet files wait to be loaded. They exist beside DuckDB's file, and
// then beside gsqld's, so they go to shared memory if that has more room than half the disk.
func getStagingParent() string {
	const sharedMemory = "/dev/shm"
	if getFreeBytes(sharedMemory) > getFreeBytes(os.TempDir())/2 {
		return sharedMemory
	}
	return ""
}

func getFreeBytes(dir string) uint64 {
	var stat unix.Statfs_t
	if unix.Statfs(dir, &stat) != nil {
		return 0
	}
	return stat.Bavail * uint64(stat.Bsize)
}

// The baseline is saved once gsqld's tables are whole, so it stands for them too.
func (b *bench) baselineFile() string {
	if b.cpuTime {
		return filepath.Join(b.workDir, "baseline-cpu-time.json")
	}
	return filepath.Join(b.workDir, "baseline.json")
}

func (b *bench) saveBaseline(base *baseline) error {
	text, err := json.Marshal(base)
	if err != nil {
		return err
	}
	return os.WriteFile(b.baselineFile(), text, 0o644)
}

// loadBaseline returns what an earlier run saved, if that has all the queries of this one.
func (b *bench) loadBaseline() (base *baseline, found bool, err error) {
	text, err := os.ReadFile(b.baselineFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &base)
	}
	if err != nil {
		return nil, false, err
	}
	base.About += ", measured by an earlier run"
	base.References = slices.DeleteFunc(base.References, func(r reference) bool { return !slices.Contains(b.queries, r.Query) })
	return base, len(base.References) == len(b.queries), nil
}
