package codegen

import (
	"strconv"

	"github.com/gsqld/gsqld/internal/wide"
)

// Slot identifies a 64-bit run-time value. The launcher keeps one value for each slot, and copies
// those that a kernel lists into its parameter at each launch.
type Slot int32

// AddressSlot is a slot that holds a device address.
type AddressSlot Slot

// IntegerSlot is a slot that holds an integer.
type IntegerSlot Slot

// SlotDefinition names a slot and gives its value at the start of a query.
type SlotDefinition struct {
	Name    string
	Initial uint64
}

// slotTable allocates the slots of a program.
type slotTable []SlotDefinition

func (t *slotTable) newSlot(name string, initial uint64) Slot {
	*t = append(*t, SlotDefinition{name, initial})
	return Slot(len(*t) - 1)
}

func (t *slotTable) newAddress(name string) AddressSlot { return AddressSlot(t.newSlot(name, 0)) }

func (t *slotTable) newInteger(name string, initial int64) IntegerSlot {
	return IntegerSlot(t.newSlot(name, uint64(initial)))
}

// paramList collects the parameter of one kernel. Each bind method adds a word to it, unless the slot
// is bound already, and returns the C++ expression that reads the word.
type paramList struct {
	table     *slotTable
	slots     []Slot
	bound     map[Slot]string
	constants []Constant
}

func (p *paramList) appendSlot(slot Slot) string {
	p.slots = append(p.slots, slot)
	return "a.words[" + strconv.Itoa(len(p.slots)-1) + "]"
}

// bindWord returns an expression of type Word.
func (p *paramList) bindWord(slot Slot) string {
	code, ok := p.bound[slot]
	if !ok {
		code = p.appendSlot(slot)
		p.bound[slot] = code
	}
	return code
}

func (p *paramList) bindAddress(slot AddressSlot) string { return p.bindWord(Slot(slot)) }

func (p *paramList) bindInteger(slot IntegerSlot) string { return "(i64)" + p.bindWord(Slot(slot)) }

// bindLiteral passes a value that is known during generation. Keeping it out of the source lets
// queries with other values share the kernel.
func (p *paramList) bindLiteral(v uint64) string { return p.appendSlot(p.table.newSlot("literal", v)) }

// bindConstant passes the address at which the launcher uploads c.
func (p *paramList) bindConstant(c Constant) string {
	c.Address = p.table.newAddress("constant")
	p.constants = append(p.constants, c)
	return p.appendSlot(Slot(c.Address))
}

// bindString returns the initializer of a Str that holds s.
func (p *paramList) bindString(s string) string {
	return "{global<u8>(" + p.bindConstant(Constant{Bytes: []byte(s)}) + "), (i64)" + p.bindLiteral(uint64(len(s))) + "}"
}

// bindInt128 returns an expression of type i128.
func (p *paramList) bindInt128(v wide.Int128) string {
	return "make_i128(" + p.bindLiteral(uint64(v.Hi)) + ", " + p.bindLiteral(v.Lo) + ")"
}
