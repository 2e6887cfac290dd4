package regex

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

// Table is the complete DFA that tests whether a text contains a match. It is immutable.
type Table struct {
	alphabet alphabet
	// next has a row for each state, with the target state for each class, including endClass.
	next []uint8
}

// The two terminal states of a Table, and the initial one. function/text/automaton.cuh has the same values.
const (
	tableFailed = iota
	tableMatched
	tableInitial
)

// The limits of a Table. They keep the DFA below maxCacheBytes, so its states are never renumbered.
const (
	maxTableStates    = 256
	maxTableClasses   = 128
	maxTableNFAStates = 1024
)

// BuildTable returns nil if the pattern exceeds the limits of a Table.
func (re *Regexp) BuildTable() *Table {
	if len(re.nfa.states) > maxTableNFAStates || re.alphabet.endClass > maxTableClasses {
		return nil
	}
	var d dfa
	d.reset(re)
	rowSize := d.getRowSize()
	t := &Table{alphabet: re.alphabet, next: make([]uint8, tableInitial*rowSize)}
	// rows has the DFA state for each row of the table from tableInitial on.
	rows := []int32{d.getInitialState(testAutomaton, noChar)}
	for i := 0; i < len(rows); i++ {
		for class := range rowSize {
			target := tableFailed
			if transition := d.buildTransition(rows[i], class); transition&1 != 0 {
				target = tableMatched
			} else if state := transition >> 1; state != deadState {
				if !slices.Contains(rows, state) {
					rows = append(rows, state)
				}
				target = tableInitial + slices.Index(rows, state)
			}
			if target >= maxTableStates {
				return nil
			}
			t.next = append(t.next, uint8(target))
		}
	}
	return t
}

// Matches reports whether s, followed by blankCount spaces, contains a match.
func (t *Table) Matches(s string, blankCount int) bool {
	state, rowSize := tableInitial, int(t.alphabet.endClass)+1
	for _, c := range s {
		if c < utf8.RuneSelf {
			state = int(t.next[state*rowSize+int(t.alphabet.asciiClasses[c])])
		} else {
			state = int(t.next[state*rowSize+int(t.alphabet.findClass(c))])
		}
		if state < tableInitial {
			return state == tableMatched
		}
	}
	for ; blankCount > 0 && state >= tableInitial; blankCount-- {
		state = int(t.next[state*rowSize+int(t.alphabet.asciiClasses[' '])])
	}
	return state == tableMatched || t.next[state*rowSize+rowSize-1] == tableMatched
}

// Encode returns the class of each ASCII character, the number of classes, the first character of
// each class as a little-endian word, and the transitions.
func (t *Table) Encode() string {
	data := append(slices.Clone(t.alphabet.asciiClasses[:]), uint8(t.alphabet.endClass))
	for _, start := range t.alphabet.starts {
		data = binary.LittleEndian.AppendUint32(data, uint32(start))
	}
	return string(append(data, t.next...))
}
