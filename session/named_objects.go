package session

import (
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

const (
	// maxNamedObjects limits a session's prepared statements, and separately its portals and cursors.
	maxNamedObjects = 10_000
	// maxNamedObjectBytes limits their total memory. That is outside the memory budget, where an idle
	// session could make the statements of all others fail.
	maxNamedObjectBytes = 1 << 30
)

// namedObjects holds a session's prepared statements, portals and cursors, which share one memory limit.
type namedObjects struct {
	statements statementSet
	portals    portalSet
}

func newNamedObjects(memory *buffer.Budget) *namedObjects {
	return &namedObjects{statementSet{}, portalSet{memory: memory, byName: map[string]*Portal{}}}
}

// checkMemory fails if a new object of the given size would exceed the limit. An unnamed one is exempt,
// because it replaces its predecessor.
func (o *namedObjects) checkMemory(name string, bytes int64) error {
	if name == "" {
		return nil
	}
	for _, statement := range o.statements {
		bytes += statement.bytes
	}
	for _, portal := range o.portals.byName {
		bytes += portal.bytes
	}
	if bytes > maxNamedObjectBytes {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "a session's prepared statements, portals and cursors can take at most %d MiB", maxNamedObjectBytes>>20).
			WithHint("Close some first.")
	}
	return nil
}

// checkObjectCount fails if a named object cannot be added to count existing ones. description is for the message.
func checkObjectCount(name string, count int, description string) error {
	if name != "" && count >= maxNamedObjects {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "a session can have at most %d %s", maxNamedObjects, description).WithHint("Close some first.")
	}
	return nil
}

func estimateBytes(values []column.Value) (bytes int64) {
	const bytesPerValue = 80
	for _, value := range values {
		bytes += bytesPerValue + int64(len(value.Str))
	}
	return bytes
}
