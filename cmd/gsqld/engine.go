package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gsqld/gsqld/exec/gpu"
	"github.com/gsqld/gsqld/exec/gpu/cuda"
	"github.com/gsqld/gsqld/exec/gpu/device"
)

// engine is the GPU engine, or the reason why queries run on the CPU alone.
type engine struct {
	gpu                  *gpu.Engine
	gpuUnavailableReason string
}

// openEngine falls back to the CPU, unless a device was named by --device.
func openEngine(o options) (engine, error) {
	if o.Device == noDevice {
		return engine{gpuUnavailableReason: "the server was started with --device none"}, nil
	}
	opened, err := openGPU(o)
	switch {
	case err == nil:
		return engine{gpu: opened}, nil
	case o.Device == anyDevice:
		return engine{gpuUnavailableReason: err.Error()}, nil
	default:
		return engine{}, fmt.Errorf("--device %s: %w", o.Device, err)
	}
}

func openGPU(o options) (*gpu.Engine, error) {
	// Whoever can write to the cache chooses the code that runs on the GPU.
	cache := filepath.Join(o.Data, "kernels")
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return nil, err
	}
	dev, err := openDevice(o.Device)
	if err != nil {
		return nil, err
	}
	return gpu.New(dev, gpu.Config{MemoryLimit: int64(o.GPUMemory), CacheDir: cache})
}

// openDevice opens the GPU that a value of --device names, or GPU 0 for anyDevice.
func openDevice(name deviceName) (device.Device, error) {
	selector, err := cuda.ParseSelector(cmp.Or(string(name), "0"))
	if err != nil {
		return nil, err
	}
	return selector.Open()
}

func (e engine) String() string {
	if e.gpu == nil {
		return fmt.Sprintf("CPU, %d cores", runtime.GOMAXPROCS(0))
	}
	return "GPU, " + e.gpu.Name()
}

func (e engine) close() {
	if e.gpu != nil {
		e.gpu.Close()
	}
}
