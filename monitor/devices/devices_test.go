package devices

import (
	"reflect"
	"testing"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/gsqld/gsqld/monitor"
)

// missingLibrary panics at any call but Init.
type missingLibrary struct{ nvml.Interface }

func (missingLibrary) Init() nvml.Return { return nvml.ERROR_LIBRARY_NOT_FOUND }

func TestNothingIsCalledAfterAFailedInit(t *testing.T) {
	list := NewLister(missingLibrary{})
	for range 2 {
		if got := list(); got != nil {
			t.Errorf("got %+v", got)
		}
	}
}

// library has a GPU that does not measure its power, and one that is unreachable.
type (
	library    struct{ nvml.Interface }
	fakeDevice struct{ nvml.Device }
)

func (library) Init() nvml.Return                             { return nvml.SUCCESS }
func (library) SystemGetDriverVersion() (string, nvml.Return) { return "1.2", nvml.SUCCESS }
func (library) DeviceGetCount() (int, nvml.Return)            { return 2, nvml.SUCCESS }

func (library) DeviceGetHandleByIndex(index int) (nvml.Device, nvml.Return) {
	if index == 1 {
		return nil, nvml.ERROR_GPU_IS_LOST
	}
	return fakeDevice{}, nvml.SUCCESS
}

func (fakeDevice) GetName() (string, nvml.Return)       { return "card", nvml.SUCCESS }
func (fakeDevice) GetUUID() (string, nvml.Return)       { return "GPU-1", nvml.SUCCESS }
func (fakeDevice) GetPowerUsage() (uint32, nvml.Return) { return 0, nvml.ERROR_NOT_SUPPORTED }

func (fakeDevice) GetMemoryInfo() (nvml.Memory, nvml.Return) {
	return nvml.Memory{Total: 8, Used: 3}, nvml.SUCCESS
}

func (fakeDevice) GetUtilizationRates() (nvml.Utilization, nvml.Return) {
	return nvml.Utilization{Gpu: 50, Memory: 9}, nvml.SUCCESS
}

func (fakeDevice) GetTemperature(nvml.TemperatureSensors) (uint32, nvml.Return) {
	return 40, nvml.SUCCESS
}

func TestWhatTheDriverDoesNotKnowIsNil(t *testing.T) {
	expected := []monitor.Device{
		{Name: "card", UUID: "GPU-1", Driver: "1.2", MemoryTotal: new(int64(8)), MemoryUsed: new(int64(3)), Utilization: new(int64(50)), Temperature: new(int64(40))},
		{Ordinal: 1, Driver: "1.2"},
	}
	if got := NewLister(library{})(); !reflect.DeepEqual(got, expected) {
		t.Errorf("got %+v", got)
	}
}
