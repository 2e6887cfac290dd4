package cuda

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/exec/gpu/device"
)

func buildStub(t *testing.T, source, output string, macros ...string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(output), 0o700); err != nil {
		t.Fatal(err)
	}
	arguments := append([]string{"-shared", "-fPIC", "-o", output, filepath.Join("testdata", source)}, macros...)
	if log, err := exec.CommandContext(t.Context(), "gcc", arguments...).CombinedOutput(); err != nil {
		t.Fatalf("gcc: %v\n%s", err, log)
	}
	return output
}

// installStubNVRTC puts a stub under a new prefix, and returns its path.
func installStubNVRTC(t *testing.T, prefixVariable string, version int, capabilities string) string {
	prefix := t.TempDir()
	t.Setenv(prefixVariable, prefix)
	path := filepath.Join(prefix, "lib", fmt.Sprint("libnvrtc.so.", version/100))
	return buildStub(t, "nvrtc.c", path, fmt.Sprint("-DVERSION=", version), "-DCAPABILITIES="+capabilities)
}

// stubDriver has the macros of testdata/driver.c.
type stubDriver struct{ capability, loadStatus, exportStatus, stickyStatus int }

func (s stubDriver) install(t *testing.T) {
	previous := driverLibrary
	t.Cleanup(func() { driverLibrary = previous })
	driverLibrary = buildStub(t, "driver.c", filepath.Join(t.TempDir(), "libcuda.so"),
		fmt.Sprint("-DCAPABILITY=", cmp.Or(s.capability, 90)), fmt.Sprint("-DLOAD_STATUS=", s.loadStatus),
		fmt.Sprint("-DEXPORT_STATUS=", s.exportStatus), fmt.Sprint("-DSTICKY_STATUS=", s.stickyStatus))
	t.Setenv("GSQL_NVRTC", installStubNVRTC(t, "CUDA_HOME", 1300, "75,90"))
}

func (s stubDriver) open(t *testing.T) device.Device {
	s.install(t)
	dev, err := Open(0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = dev.Close() }) // It fails once the context is lost.
	return dev
}

func expectErrorContaining(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("got error %v, expected one with %q", err, expected)
	}
}

func TestOpenFailsIfDriverRefusesImage(t *testing.T) {
	stubDriver{loadStatus: 209}.install(t)
	_, err := Open(0)
	expectErrorContaining(t, err, "cannot run a kernel from NVRTC 13.0 on it: CUDA could not load a kernel: stub error (error 209)")
}

func TestOpenChoosesNVRTCThatSupportsDevice(t *testing.T) {
	const capability = 99 // No NVRTC that is installed on the host supports it.
	stubDriver{capability: capability}.install(t)
	_, err := Open(0)
	expectErrorContaining(t, err, "which is version 13.0 and cannot compile for sm_99")

	t.Setenv("GSQL_NVRTC", "")
	installStubNVRTC(t, "CUDA_PATH", 1200, "90,99")
	installStubNVRTC(t, "VIRTUAL_ENV", 1206, "90")
	_, err = Open(0)
	expectErrorContaining(t, err, "which is version 12.0, and 12.1 or later is required")
	expectErrorContaining(t, err, "which is version 12.6 and cannot compile for sm_99")

	expected := "12.9, " + installStubNVRTC(t, "CONDA_PREFIX", 1209, "90,99")
	dev, err := Open(0)
	if err != nil {
		t.Fatal(err)
	}
	defer dev.Close()
	if got := dev.Info().Compiler; got != expected {
		t.Errorf("the compiler is %s, expected %s", got, expected)
	}
}

func TestContextIsLostOnlyIfProbeFails(t *testing.T) {
	const stickyPtr, transientPtr = 1, 2
	for _, status := range []int{226, 700, 801, 810} {
		dev := stubDriver{stickyStatus: status}.open(t)
		if err := dev.Free(transientPtr); err == nil || dev.Alive().Err() != nil {
			t.Errorf("a transient error %v ended the context with %v", err, context.Cause(dev.Alive()))
		}
		expected := fmt.Sprintf("(error %d)", status)
		expectErrorContaining(t, dev.Free(stickyPtr), expected)
		expectErrorContaining(t, context.Cause(dev.Alive()), expected)
	}
}

func TestRefusedDescriptorExportIsUnsupported(t *testing.T) {
	for _, status := range []int{0, 1, 2, 101, 801} {
		dev := stubDriver{exportStatus: status}.open(t)
		mapping, err := dev.AllocMapping(2 << 20)
		if err == nil {
			err = dev.FreeMapping(mapping)
		}
		if errors.Is(err, errors.ErrUnsupported) != (status != 0) || errors.Is(err, device.ErrOutOfMemory) || dev.Alive().Err() != nil {
			t.Errorf("export status %d gives error %v, and context error %v", status, err, dev.Alive().Err())
		}
	}
}

func TestSelectorFindsDeviceByOrdinalOrUUID(t *testing.T) {
	const secondUUID = "a1a1a1a1-a1a1-a1a1-a1a1-a1a1a1a1a1a1"
	stubDriver{}.install(t)
	open := func(text string) (device.Device, error) {
		selector, err := ParseSelector(text)
		if err != nil {
			return nil, err
		}
		return selector.Open()
	}
	for _, text := range []string{"1", "GPU-" + secondUUID, strings.ToUpper(secondUUID)} {
		dev, err := open(text)
		if err != nil {
			t.Fatal(err)
		}
		if info := dev.Info(); info.Ordinal != 1 || info.Name != "Stub 1" || info.UUID != "GPU-"+secondUUID || dev.Close() != nil {
			t.Errorf("%s selects %s, %s, ordinal %d", text, info.Name, info.UUID, info.Ordinal)
		}
	}
	for text, expected := range map[string]string{
		"2": "could not open device 2", "GPU-a1": "neither a GPU's number nor its UUID",
		strings.ReplaceAll(secondUUID, "a", "b"): "is not among the visible GPUs [GPU-a0a0",
	} {
		_, err := open(text)
		expectErrorContaining(t, err, expected)
	}
}

func TestOpenCompilesProbeWithInstalledNVRTC(t *testing.T) {
	installed := testCompiler(t)
	stubDriver{}.install(t)
	t.Setenv("GSQL_NVRTC", installed.path)
	dev, err := Open(0)
	if err != nil {
		t.Fatal(err)
	}
	defer dev.Close()
	if got := dev.Info().Compiler; got != installed.String() {
		t.Errorf("the compiler is %s, expected %s", got, installed)
	}
}
