package cuda

// #include "driver.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unsafe"
	"uuid"

	"github.com/gsqld/gsqld/exec/gpu/device"
)

// minComputeMajor is Volta, whose independent thread scheduling lets a lane wait for another.
const minComputeMajor = 7

// driverLibrary is the name that the dynamic linker is given. Tests replace it with a stub's path.
var driverLibrary = "libcuda.so.1"

// Selector names a GPU by its ordinal or its UUID. The zero value is GPU 0.
type Selector struct {
	ordinal int
	uuid    uuid.UUID
}

// ParseSelector parses an ordinal, or a UUID as nvidia-smi -L prints it, with or without its prefix.
func ParseSelector(text string) (Selector, error) {
	if ordinal, err := strconv.ParseUint(text, 10, 16); err == nil {
		return Selector{ordinal: int(ordinal)}, nil
	}
	id, err := uuid.Parse(strings.TrimPrefix(strings.TrimPrefix(text, "GPU-"), "MIG-"))
	if err != nil || id == uuid.Nil() {
		return Selector{}, fmt.Errorf("%q is neither a GPU's number nor its UUID", text)
	}
	return Selector{uuid: id}, nil
}

func (s Selector) String() string {
	if s.uuid != uuid.Nil() {
		return "GPU-" + s.uuid.String()
	}
	return strconv.Itoa(s.ordinal)
}

// Open returns the GPU with the given ordinal.
func Open(ordinal int) (device.Device, error) { return Selector{ordinal: ordinal}.Open() }

// Open returns the selected GPU, once a kernel has compiled and run on it. Its error says what is missing.
func (s Selector) Open() (device.Device, error) {
	library := openLibrary(driverLibrary)
	if library == nil {
		return nil, fmt.Errorf("no NVIDIA driver found (%s)", driverLibrary)
	}
	g := &gpu{driver: new(C.Driver)}
	g.alive, g.markLost = context.WithCancelCause(context.Background())
	if missing := C.driver_resolve(g.driver, library); missing != nil {
		return nil, fmt.Errorf("the NVIDIA driver is too old: it lacks %s", C.GoString(missing))
	}
	ordinal, properties, err := s.find(g.driver)
	if err != nil {
		return nil, err
	}
	name, capability := C.GoString(&properties.name[0]), int(10*properties.major+properties.minor)
	if properties.major < minComputeMajor {
		return nil, fmt.Errorf("%s is too old: compute capability %d.0 or later is needed", name, minComputeMajor)
	}
	if g.compiler, err = findCompiler(capability); err != nil {
		return nil, fmt.Errorf("found %s, but %w", name, err)
	}
	g.arch, g.multiprocessorCount = fmt.Sprint("sm_", capability), int(properties.processors)
	g.info = device.Info{
		Name:         name,
		UUID:         Selector{uuid: getUUID(properties)}.String(),
		Ordinal:      ordinal,
		Memory:       int64(properties.memory),
		BlockThreads: blockThreads,
		Target:       fmt.Sprint(g.compiler.version, g.compiler.getOptions(g.arch), prelude),
		Compiler:     g.compiler.String(),
	}
	if err := g.checkStatus("create a context", C.driver_open(g.driver)); err != nil {
		g.compiler.Close()
		return nil, err
	}
	if err := g.runSelfTest(); err != nil {
		_ = g.Close() // A context that failed its test may fail to close too.
		return nil, fmt.Errorf("found %s, but cannot run a kernel from NVRTC %s on it: %w", name, g.compiler.formatVersion(), err)
	}
	return g, nil
}

// find makes the selected device the driver's, and returns its ordinal and properties.
func (s Selector) find(driver *C.Driver) (int, *C.Properties, error) {
	properties := new(C.Properties)
	describe := func(ordinal int) error {
		return convertStatus(driver, fmt.Sprint("open device ", ordinal), C.driver_describe(driver, C.int(ordinal), properties))
	}
	if s.uuid == uuid.Nil() {
		return s.ordinal, properties, describe(s.ordinal)
	}
	var count C.int
	if err := convertStatus(driver, "count the devices", C.driver_count_devices(driver, &count)); err != nil {
		return 0, nil, err
	}
	var visible []string
	for ordinal := range int(count) {
		if err := describe(ordinal); err != nil || getUUID(properties) == s.uuid {
			return ordinal, properties, err
		}
		visible = append(visible, Selector{uuid: getUUID(properties)}.String())
	}
	return 0, nil, fmt.Errorf("%s is not among the visible GPUs %v", s, visible)
}

func getUUID(properties *C.Properties) uuid.UUID {
	return *(*uuid.UUID)(unsafe.Pointer(&properties.uuid))
}

// runSelfTest starts the compiler's workers, runs the probe kernel and tries an export by descriptor.
func (g *gpu) runSelfTest() error {
	if err := g.compiler.startWorkers(g.arch); err != nil {
		return err
	}
	probe, err := newProbe(g)
	if err != nil {
		return err
	}
	if err := probe.run(); err != nil {
		return errors.Join(err, probe.close())
	}
	g.descriptorErr, g.probe = g.probeDescriptorExport(), probe
	return nil
}

// probeDescriptorExport returns why memory cannot be exported by file descriptor, or nil. Drivers without
// that feature, as under WSL2, refuse it with various codes, "out of memory" among them.
func (g *gpu) probeDescriptorExport() error {
	const granularity = 2 << 20
	mapping, err := g.AllocMapping(granularity)
	if err == nil {
		return g.FreeMapping(mapping)
	}
	if ptr, allocErr := g.Alloc(granularity); allocErr == nil {
		return errors.Join(err, g.Free(ptr))
	}
	return nil // The device is full, which says nothing about descriptors.
}

func openLibrary(name string) unsafe.Pointer {
	path := C.CString(name)
	defer C.free(unsafe.Pointer(path))
	return C.dlopen(path, C.RTLD_NOW)
}
