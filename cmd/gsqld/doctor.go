package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/gsqld/gsqld/client"
	"github.com/gsqld/gsqld/exec/gpu/cuda"
)

const (
	driverAdvice = "Install NVIDIA's driver for CUDA 12 or later, and see that nvidia-smi lists the GPU and that CUDA_VISIBLE_DEVICES " +
		"does not hide it. A container needs --gpus all. Until then, gsqld runs on the CPU."
	builtinsAdvice   = "Install NVRTC again: it needs libnvrtc-builtins of its own version beside it."
	serverAdvice     = "See that TMPDIR can be written to, and that 127.0.0.1 can be listened on."
	hostAdvice       = "Shared memory needs memfd_create and Unix sockets, which a sandbox may forbid. Clients then copy results over the connection."
	descriptorAdvice = "This needs a GPU with CUDA's virtual memory management, which some virtual GPUs lack. Ask the clients for delivery by handle instead."
	handleAdvice     = "CUDA IPC needs the GPU in the Default compute mode, and containers need --ipc=host --pid=host."
	kernelAdvice     = "NVRTC must be of no later major version than the driver. GSQL_NVRTC chooses the library."
)

// checkReporter prints a line for each check, and advice under those that fail.
type checkReporter struct {
	out          io.Writer
	failureCount int
}

func (c *checkReporter) report(name, found string, err error, advice string) bool {
	if err == nil {
		fmt.Fprintf(c.out, "ok      %-22s %s\n", name, found)
		return true
	}
	c.failureCount++
	fmt.Fprintf(c.out, "FAILED  %-22s %v\n", name, err)
	if advice != "" {
		fmt.Fprintf(c.out, "%31s%s\n", "", advice)
	}
	return false
}

type doctorCommand struct{ deviceFlag }

// Run fails if any check does.
func (o *doctorCommand) Run(ctx context.Context, output outputStreams) error {
	fmt.Fprintln(output.out, formatVersion())
	c, device := &checkReporter{out: output.out}, noDevice
	if o.Device != noDevice && c.checkDevice(o.Device) {
		device = cmp.Or(o.Device, "0")
	}
	c.checkRoundTrips(ctx, device)
	if c.failureCount > 0 {
		return fmt.Errorf("%d of the checks failed", c.failureCount)
	}
	return nil
}

// checkDevice reports on the driver and on NVRTC, and returns whether the named GPU opens.
func (c *checkReporter) checkDevice(name deviceName) bool {
	major, minor := cuda.DriverVersion()
	found := fmt.Sprintf("CUDA %d.%d", major, minor)
	switch device, err := openDevice(name); {
	case errors.Is(err, cuda.ErrNoCompiler):
		c.report("driver", found, nil, "")
		return c.report("NVRTC", "", err, "")
	case err != nil:
		c.report("driver", "", err, driverAdvice)
		c.checkCompiler()
		return false
	default:
		info := device.Info()
		return c.report("driver", fmt.Sprintf("%s, %s with %d MiB", found, info.Name, info.Memory>>20), device.Close(), driverAdvice) &&
			c.report("NVRTC", info.Compiler, nil, "")
	}
}

// checkCompiler reports on NVRTC where no GPU opens.
func (c *checkReporter) checkCompiler() {
	compiler, err := cuda.LoadCompiler()
	if err != nil {
		c.report("NVRTC", "", err, "")
		return
	}
	defer compiler.Close()
	_, err = compiler.Compile("", "", "sm_80")
	c.report("NVRTC", compiler.String(), err, builtinsAdvice)
}

func (c *checkReporter) checkRoundTrips(ctx context.Context, device deviceName) {
	server, err := startProbeServer(ctx, string(device))
	if !c.report("server", "started with --device "+string(device), err, serverAdvice) {
		return
	}
	defer server.stop()
	read := fmt.Sprintf("read %d rows from another process", probeRowCount)
	c.report("host IPC", read, server.readOnHost(ctx), hostAdvice)
	if device != noDevice && c.report("kernels", "compiled and ran", server.runKernel(ctx), kernelAdvice) {
		c.report("GPU IPC by descriptor", read, server.readOnGPU(ctx, client.ByDescriptor), descriptorAdvice)
		c.report("GPU IPC by handle", read, server.readOnGPU(ctx, client.ByHandle), handleAdvice)
	}
}
