package cuda

// #include <dlfcn.h>
// #include <stddef.h>
// #include "worker.h"
//
// static int driver_version(void* library) {
//   int version = 0, (*get)(int*) = library ? (int (*)(int*))dlsym(library, "cuDriverGetVersion") : NULL;
//   return get && get(&version) == 0 ? version : 0;
// }
import "C"

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
)

//go:embed prelude.cuh
var prelude string

// maxWorkers limits the compiler processes. Few queries have more kernels that are slow to compile.
const maxWorkers = 8

// Compiler is NVRTC, in processes that last until Close. It needs no GPU.
type Compiler struct {
	version int
	path    string
	// idleWorkers has one slot for each worker. A nil slot is a worker that is not running.
	idleWorkers chan *worker
	// libraries caches the parsed *library by its source.
	libraries sync.Map
}

// ErrNoCompiler is wrapped by the error that says how to get NVRTC.
var ErrNoCompiler = errors.New("no usable NVRTC, which compiles the kernels, is installed")

// The major versions of CUDA that are supported.
const minCUDAMajor, maxCUDAMajor = 12, 13

const (
	// minVersion is the first NVRTC that allows more than 4 KB of kernel parameters.
	minVersion = 1201
	// firstCapabilityOfCUDA13 is Turing. Volta needs CUDA 12.
	firstCapabilityOfCUDA13 = 75
	anyCapability           = 0
)

// The first NVRTC versions with --minimal, which omits textures and other unused features, and with a
// compilation cache in the user's home directory.
const minVersionWithMinimal, minVersionWithCache = 1204, 1209

// DriverVersion returns the newest CUDA that the driver supports, or 0 and 0 if there is no driver.
func DriverVersion() (major, minor int) {
	version := int(C.driver_version(openLibrary(driverLibrary)))
	return version / 1000, version % 1000 / 10
}

// LoadCompiler returns a compiler for no particular GPU.
func LoadCompiler() (*Compiler, error) { return findCompiler(anyCapability) }

// findCompiler loads the library that GSQL_NVRTC names, or else the first that supports a compute
// capability such as 90, trying later major versions first. It skips those of a later major version than
// the driver, which could not load their code.
func findCompiler(capability int) (*Compiler, error) {
	if path := os.Getenv("GSQL_NVRTC"); path != "" {
		c, err := loadCompiler(path, capability)
		if err != nil {
			return nil, fmt.Errorf("%w: GSQL_NVRTC names %s, %w", ErrNoCompiler, path, err)
		}
		return c, nil
	}
	newest := maxCUDAMajor
	if driver, _ := DriverVersion(); driver == minCUDAMajor || capability != anyCapability && capability < firstCapabilityOfCUDA13 {
		newest = minCUDAMajor
	}
	var rejected string
	for major := newest; major >= minCUDAMajor; major-- {
		for _, path := range listLibraryPaths(fmt.Sprint("libnvrtc.so.", major)) {
			switch c, err := loadCompiler(path, capability); {
			case err == nil:
				return c, nil
			case !errors.Is(err, errNotNVRTC):
				rejected += fmt.Sprintf("found %s, %v; ", path, err)
			}
		}
	}
	pipPackage := map[int]string{minCUDAMajor: "nvidia-cuda-nvrtc-cu12", maxCUDAMajor: "nvidia-cuda-nvrtc"}[newest]
	return nil, fmt.Errorf("%w: %sinstall it with `conda install -c conda-forge cuda-nvrtc=%d`, `pip install -U %s` "+
		"or the CUDA %[3]d toolkit, or set GSQL_NVRTC to the path of libnvrtc.so", ErrNoCompiler, rejected, newest, pipPackage)
}

var errNotNVRTC = errors.New("which does not load as that library")

// loadCompiler loads the NVRTC at path. Its error is a relative clause, to follow path in a message.
func loadCompiler(path string, capability int) (*Compiler, error) {
	library := openLibrary(path)
	c := &Compiler{version: int(C.nvrtc_version(library)), path: path}
	switch {
	case c.version == 0:
		return nil, errNotNVRTC
	case c.version < minVersion:
		return nil, fmt.Errorf("which is version %s, and 12.1 or later is required", c.formatVersion())
	case capability != anyCapability && C.nvrtc_supports(library, C.int(capability)) == 0:
		return nil, fmt.Errorf("which is version %s and cannot compile for sm_%d", c.formatVersion(), capability)
	}
	c.idleWorkers = make(chan *worker, min(runtime.GOMAXPROCS(0), maxWorkers))
	for range cap(c.idleWorkers) {
		c.idleWorkers <- nil
	}
	return c, nil
}

func (c *Compiler) formatVersion() string { return fmt.Sprintf("%d.%d", c.version/100, c.version%100) }

// String returns the version, and where the library was found.
func (c *Compiler) String() string { return c.formatVersion() + ", " + c.path }

// getOptions returns NVRTC's options. They disable fused multiply-add, which would round differently from the
// CPU.
func (c *Compiler) getOptions(arch string) []string {
	options := []string{"--gpu-architecture=" + arch, "--std=c++17", "--device-int128", "--fmad=false", "--disable-warnings"}
	if c.version >= minVersionWithMinimal {
		options = append(options, "--minimal")
	}
	if c.version >= minVersionWithCache { // That cache would initialize the driver in every worker, and duplicates kernelcache.
		options = append(options, "--no-cache")
	}
	return options
}

// Compile returns the cubin of a kernel that follows a library, for an architecture such as "sm_90".
func (c *Compiler) Compile(librarySource, kernel, arch string) (image []byte, err error) {
	split, ok := c.libraries.Load(librarySource)
	if !ok {
		split, _ = c.libraries.LoadOrStore(librarySource, splitLibrary(librarySource))
	}
	source := fmt.Sprintf("#define BLOCK %d\n%s%s%s", blockThreads, prelude, split.(*library).selectReachable(kernel), kernel)

	w := <-c.idleWorkers
	defer func() { c.idleWorkers <- w }()
	for range 2 { // Retry once: the worker may have been killed while idle.
		if w == nil {
			if w, err = startWorker(c.path, filepath.Join(filepath.Dir(c.path), "libnvrtc-builtins.so."+c.formatVersion())); err != nil {
				break
			}
		}
		if image, err = w.compile(source, c.getOptions(arch)); !errors.Is(err, errWorkerExited) {
			break
		}
		w = nil
	}
	return image, err
}

// startWorkers starts every worker, so that no query waits for process startup.
func (c *Compiler) startWorkers(arch string) error {
	var group errgroup.Group
	for range cap(c.idleWorkers) {
		group.Go(func() error {
			_, err := c.Compile("", "KERNEL(int, a) {}", arch)
			return err
		})
	}
	return group.Wait()
}

// Close ends the workers, once they have finished.
func (c *Compiler) Close() {
	for range cap(c.idleWorkers) {
		if w := <-c.idleWorkers; w != nil {
			w.stop()
		}
		defer func() { c.idleWorkers <- nil }()
	}
}
