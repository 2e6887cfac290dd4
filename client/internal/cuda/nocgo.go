//go:build !cgo

package cuda

import "errors"

// Open fails, because only cgo can load the driver.
func Open(string) (Device, error) {
	return nil, errors.New("this program was built without cgo: build it with CGO_ENABLED=1")
}
