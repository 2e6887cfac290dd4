// Package devices asks NVML about the host's GPUs.
package devices

import (
	"sync"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/gsqld/gsqld/monitor"
)

// NewLister returns a function that lists the GPUs. Its first call loads NVML. If that fails it returns nil
// without further NVML calls, because an unresolved symbol would end the process.
func NewLister(library nvml.Interface) func() []monitor.Device {
	loaded := sync.OnceValue(func() bool { return library.Init() == nvml.SUCCESS })
	return func() (devices []monitor.Device) {
		if !loaded() {
			return nil
		}
		driver, _ := library.SystemGetDriverVersion()
		count, _ := library.DeviceGetCount()
		for ordinal := range count {
			// An unresponsive GPU is still listed, so that an operator can see it.
			device := monitor.Device{Ordinal: ordinal, Driver: driver}
			if handle, status := library.DeviceGetHandleByIndex(ordinal); status == nvml.SUCCESS {
				readMeasurements(&device, handle)
			}
			devices = append(devices, device)
		}
		return devices
	}
}

func readMeasurements(device *monitor.Device, handle nvml.Device) {
	device.Name, _ = handle.GetName()
	device.UUID, _ = handle.GetUUID()
	if memory, status := handle.GetMemoryInfo(); status == nvml.SUCCESS {
		device.MemoryTotal, device.MemoryUsed = new(int64(memory.Total)), new(int64(memory.Used))
	}
	if rates, status := handle.GetUtilizationRates(); status == nvml.SUCCESS {
		device.Utilization = new(int64(rates.Gpu))
	}
	if celsius, status := handle.GetTemperature(nvml.TEMPERATURE_GPU); status == nvml.SUCCESS {
		device.Temperature = new(int64(celsius))
	}
	if milliwatts, status := handle.GetPowerUsage(); status == nvml.SUCCESS {
		device.Watts = new(float64(milliwatts) / 1000)
	}
}
