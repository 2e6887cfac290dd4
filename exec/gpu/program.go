package gpu

import (
	"github.com/gsqld/gsqld/exec/gpu/codegen"
	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/exec/gpu/kernelcache"
	"github.com/gsqld/gsqld/exec/gpu/pool"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// maxParamWords is the number of words that fit in a kernel's parameter since CUDA 12.1.
const maxParamWords = 4095

// programInstance is the state of a codegen.Program in one query: the values of its slots, and its
// compiled kernels.
type programInstance struct {
	launcher *launcher
	slots    slotValues
	// kernels is indexed by Kernel.Index.
	kernels []kernelState
	// constants holds the kernels' constant data until the query ends.
	constants *pool.Arena
}

type kernelState struct {
	// entry is nil for a lazy kernel that has not been launched.
	entry             *kernelcache.Entry
	constantsUploaded bool
}

// newProgramInstance starts to compile the kernels of program.
func newProgramInstance(program *codegen.Program, l *launcher, constants *pool.Arena) programInstance {
	p := programInstance{launcher: l, slots: newSlotValues(program), kernels: make([]kernelState, len(program.Kernels)), constants: constants}
	for i, kernel := range program.Kernels {
		if !kernel.Lazy {
			p.kernels[i].entry = l.acquireKernel(kernel.Source)
		}
	}
	return p
}

// launch queues kernel with up to threadCount threads, and the current values of its slots.
func (p *programInstance) launch(kernel *codegen.Kernel, threadCount int64) error {
	if len(kernel.Params) > maxParamWords {
		return sqlerr.New(sqlerr.StatementTooComplex, "statement has too many columns and constants for a GPU kernel").
			WithDetail("The kernel needs %d parameter words, and the limit is %d.", len(kernel.Params), maxParamWords).
			WithHint("SET gsql.engine = cpu.")
	}
	state := &p.kernels[kernel.Index]
	if state.entry == nil {
		state.entry = p.launcher.acquireKernel(kernel.Source)
	}
	if !state.constantsUploaded {
		for _, constant := range kernel.Constants {
			if err := p.uploadConstant(constant); err != nil {
				return err
			}
		}
		state.constantsUploaded = true
	}
	args := make([]uint64, len(kernel.Params))
	for i, slot := range kernel.Params {
		args[i] = p.slots[slot]
	}
	return p.launcher.launch(state.entry, threadCount, args)
}

func (p *programInstance) uploadConstant(c codegen.Constant) (err error) {
	var address device.Ptr
	if c.Values != nil {
		address, err = uploadValues(p.launcher.stream, p.constants, p.constants, c.Values)
	} else {
		address, err = p.constants.Upload(p.launcher.stream, c.Bytes)
	}
	p.slots.setAddress(c.Address, address)
	return err
}

// allocate takes a buffer from arena and stores its address in slot.
func (p *programInstance) allocate(arena *pool.Arena, slot codegen.AddressSlot, bytes int64) error {
	address, err := arena.Allocate(bytes)
	p.slots.setAddress(slot, address)
	return err
}

// allocateZeroed is allocate for a buffer whose first zeroedBytes are cleared.
func (p *programInstance) allocateZeroed(arena *pool.Arena, slot codegen.AddressSlot, bytes, zeroedBytes int64) error {
	if err := p.allocate(arena, slot, bytes); err != nil || zeroedBytes == 0 {
		return err
	}
	return p.launcher.stream.Zero(p.slots.address(slot), zeroedBytes)
}

// allocateRelation allocates the columns of r with a capacity of rowCount rows.
func (p *programInstance) allocateRelation(arena *pool.Arena, r *codegen.Relation, rowCount int64) error {
	for _, c := range r.Columns {
		err := p.allocate(arena, c.Values, rowCount*int64(c.Width()))
		if err == nil && c.Nullable {
			err = p.allocate(arena, c.Nulls, rowCount)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
