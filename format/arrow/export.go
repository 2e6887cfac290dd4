package arrow

import "os"

// Export is a result in an allocation that holds nothing else, for other processes to map.
type Export struct {
	*Layout
	// DeviceUUID is empty for host memory.
	DeviceUUID string
	// One of Handle and File opens the allocation, unless there are no rows.
	Handle []byte
	File   *os.File
	// Free releases the allocation and closes File. It must be called once.
	Free func() error
}

// AdmitFunc receives an export's size before it is allocated, and may reject it.
type AdmitFunc func(bytes int64) error

// NewExport returns an export that has no allocation yet.
func NewExport(layout *Layout) *Export {
	return &Export{Layout: layout, Free: func() error { return nil }}
}
