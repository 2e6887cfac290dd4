package hostdevice

import (
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

var (
	//go:embed block.h
	blockHeader string
	//go:embed prelude.h
	prelude string
)

// inputName is the file in which g++ finds its input. It precompiles no header from a pipe.
const inputName = "input"

// compiler runs g++, and keeps its output between test runs.
type compiler struct {
	program, cache string
	// version tells builds of g++ apart, since none reads another's precompiled headers.
	version string

	mutex sync.Mutex
	// queues holds the buildQueue of each library source.
	queues map[string]*buildQueue
}

// findCompiler gives all devices the same compiler, so that their kernels can share a run of g++.
var findCompiler = sync.OnceValues(func() (*compiler, error) {
	program, err := exec.LookPath("g++")
	if err != nil {
		return nil, err
	}
	version, err := exec.Command(program, "--version").Output()
	if err != nil {
		return nil, fmt.Errorf("g++ --version: %w", err)
	}
	root, err := os.UserCacheDir()
	if err != nil {
		root = os.TempDir()
	}
	c := &compiler{
		program: program, version: string(version), cache: filepath.Join(root, "gsqld", "host-kernels"),
		queues: map[string]*buildQueue{},
	}
	return c, os.MkdirAll(c.cache, 0o700)
})

// compile returns the path of a shared library in which getEntrySymbol(path) runs source.
func (c *compiler) compile(library, source string) (string, error) {
	q, err := c.getQueue(library)
	if err != nil {
		return "", err
	}
	path := c.getCachePath(q.header+source) + ".so"
	if fileExists(path) {
		return path, nil
	}
	return path, q.submit(path, source)
}

func getEntrySymbol(path string) string {
	return "run_" + strings.TrimSuffix(filepath.Base(path), ".so")
}

// getQueue precompiles the library, which is most of a kernel's source.
func (c *compiler) getQueue(library string) (*buildQueue, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.queues[library] == nil {
		text := blockHeader + prelude + library
		header := c.getCachePath(c.version+text) + ".h"
		if !fileExists(header + ".gch") {
			if err := c.build([]string{header + ".gch"}, text, "-xc++-header", inputName); err != nil {
				return nil, err
			}
		}
		c.queues[library] = newBuildQueue(header, func(jobs []*buildJob) error { return c.buildKernels(header, jobs) })
	}
	return c.queues[library], nil
}

// buildKernels makes one shared library, under each job's path.
func (c *compiler) buildKernels(header string, jobs []*buildJob) error {
	var paths []string
	var input strings.Builder
	for i, j := range jobs {
		paths = append(paths, j.path)
		fmt.Fprintf(&input, "#undef ENTRY\n#define ENTRY %s\nnamespace kernel%d {\n#line 1\n%s\n}\n", getEntrySymbol(j.path), i, j.source)
	}
	return c.build(paths, input.String(), "-include", header, "-shared", "-nostdlib", "-xc++", inputName, "-lgcc", "-lm")
}

func (c *compiler) getCachePath(text string) string {
	return filepath.Join(c.cache, fmt.Sprintf("%x", sha256.Sum256([]byte(text))))
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// build compiles input with g++ and hard-links the output to each of paths, so that other processes never see
// a partial file.
func (c *compiler) build(paths []string, input string, flags ...string) error {
	directory, err := os.MkdirTemp(c.cache, "build")
	if err != nil {
		return err
	}
	defer os.RemoveAll(directory)
	if err := os.WriteFile(filepath.Join(directory, inputName), []byte(input), 0o600); err != nil {
		return err
	}
	built := filepath.Join(directory, "output")
	command := exec.Command(c.program, "-std=c++17", "-O0", "-w", "-pipe", "-fPIC", "-fwrapv", "-ffp-contract=off",
		"-fno-exceptions", "-fno-gnu-unique", "-o", built)
	command.Args = append(command.Args, flags...)
	command.Dir = directory
	if log, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("g++: %w: %s", err, log)
	}
	for _, path := range paths {
		if err := os.Link(built, path); err != nil && !errors.Is(err, os.ErrExist) {
			return err
		}
	}
	return nil
}
