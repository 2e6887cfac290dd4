package gpu

import (
	"github.com/gsqld/gsqld/exec/gpu/codegen"
	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/exec/gpu/export"
)

// slotValues has the current value of each codegen.Slot of a program.
type slotValues []uint64

func newSlotValues(program *codegen.Program) slotValues {
	values := make(slotValues, len(program.Slots))
	for i, slot := range program.Slots {
		values[i] = slot.Initial
	}
	return values
}

func (s slotValues) address(slot codegen.AddressSlot) device.Ptr       { return device.Ptr(s[slot]) }
func (s slotValues) setAddress(slot codegen.AddressSlot, p device.Ptr) { s[slot] = uint64(p) }
func (s slotValues) integer(slot codegen.IntegerSlot) int64            { return int64(s[slot]) }
func (s slotValues) setInteger(slot codegen.IntegerSlot, n int64)      { s[slot] = uint64(n) }

func (s slotValues) setColumn(c *codegen.Column, values, nulls device.Ptr) {
	s.setAddress(c.Values, values)
	s.setAddress(c.Nulls, nulls)
}

// resolveColumn returns c with its current addresses.
func (s slotValues) resolveColumn(c *codegen.Column) export.Column {
	resolved := export.Column{ColumnProperties: c.ColumnProperties, Values: s.address(c.Values), Nulls: s.address(c.Nulls)}
	if c.Dictionary != nil {
		resolved.DictionaryStrings = s.address(c.Dictionary.Strings)
	}
	return resolved
}
