package regex

import (
	"encoding/binary"
	"slices"
)

// searchMode says where an automaton's matches may start, and which of them it reports.
type searchMode uint8

const (
	// anchoredAtOrigin accepts wherever a match ends that starts at the origin of the scan.
	anchoredAtOrigin searchMode = iota
	// searchAny first accepts where the first match ends.
	searchAny
	// searchLongest and searchShortest last accept where the leftmost match of that length ends.
	searchLongest
	searchShortest
)

// automaton is a DFA for a subexpression.
type automaton struct {
	states    interval
	direction direction
	mode      searchMode
}

// getEndpoints returns the initial and the final NFA state.
func (a *automaton) getEndpoints() (initial, final int32) {
	if a.direction == backward {
		return a.states.last, a.states.first
	}
	return a.states.first, a.states.last
}

// dfaState is a set of NFA states, as in the subset construction.
type dfaState struct {
	automaton int32
	// previous is the kind of the last character read.
	previous charKind
	// restarts is set while a match may start at the next position.
	restarts bool
	// threads has the NFA states as little-endian words. They are grouped by the position at which
	// their match started, leftmost first, and each group ends with groupEnd.
	threads string
}

const groupEnd = -1

// A transition is the target state's row offset, shifted left by one. Its low bit is set if the
// automaton accepts before the character, since an assertion must see that character first.
const (
	unknownTransition = -1
	deadState         = 0
)

// maxCacheBytes bounds a dfa. When the cache is full it is emptied, so a character costs at most one
// step of the NFA.
const maxCacheBytes = 2 << 20

// dfa builds the states of all of a Regexp's automata on demand.
type dfa struct {
	re *Regexp
	// stopsWhenIdle ends a search whenever it has no thread, so that the caller can skip to the next prefix.
	stopsWhenIdle bool
	// transitions has a row for each state, with an entry for each class. A state is its row's offset.
	transitions []int32
	// initialStates has a state, or deadState if it is not yet built, for each automaton and charKind.
	initialStates []int32
	states        []dfaState
	offsets       map[dfaState]int32
	cacheBytes    int

	// The rest is scratch space. An NFA state is in a closure if its stamp equals generation.
	sourceStamps, targetStamps []uint64
	generation                 uint64
	stack, closure             []int32
	encoded                    []byte
}

// reset prepares d for re, and keeps its buffers.
func (d *dfa) reset(re *Regexp) {
	if d.re = re; d.offsets == nil {
		d.offsets = map[dfaState]int32{}
	}
	d.initialStates = resize(d.initialStates, len(re.automata)*int(charKindCount))
	d.sourceStamps, d.targetStamps = resize(d.sourceStamps, len(re.nfa.states)), resize(d.targetStamps, len(re.nfa.states))
	d.clearCache()
}

func resize[T any](s []T, length int) []T { return slices.Grow(s[:0], length)[:length] }

func (d *dfa) getRowSize() int32 { return d.re.alphabet.endClass + 1 }

func (d *dfa) clearCache() {
	clear(d.initialStates)
	clear(d.offsets)
	clear(d.states)
	d.transitions, d.states, d.cacheBytes = d.transitions[:0], d.states[:0], 0
	d.internState(dfaState{automaton: -1}) // deadState
}

func (d *dfa) internState(state dfaState) int32 {
	offset, found := d.offsets[state]
	if !found {
		offset = int32(len(d.transitions))
		d.offsets[state], d.states = offset, append(d.states, state)
		for range d.getRowSize() {
			d.transitions = append(d.transitions, unknownTransition)
		}
		const overheadBytes = 80
		d.cacheBytes += overheadBytes + len(state.threads) + 4*int(d.getRowSize())
	}
	return offset
}

// getInitialState returns the state in which an automaton starts, after a character of kind previous.
func (d *dfa) getInitialState(automaton int32, previous charKind) int32 {
	slot := &d.initialStates[automaton*int32(charKindCount)+int32(previous)]
	if *slot == deadState {
		a := &d.re.automata[automaton]
		state := dfaState{automaton: automaton, previous: previous, restarts: a.mode != anchoredAtOrigin && !d.re.anchored}
		if !state.restarts {
			initial, _ := a.getEndpoints()
			state.threads = string(appendGroup(nil, []int32{initial}))
		}
		*slot = d.internState(state)
	}
	return *slot
}

func appendGroup(threads []byte, group []int32) []byte {
	if len(group) == 0 {
		return threads
	}
	slices.Sort(group)
	for _, state := range append(group, groupEnd) {
		threads = binary.LittleEndian.AppendUint32(threads, uint32(state))
	}
	return threads
}

// buildTransition computes and stores the transition from the state at offset. It may clear the
// cache, after which only the state that it returns is valid.
func (d *dfa) buildTransition(offset, class int32) int32 {
	source := d.states[offset/d.getRowSize()]
	if d.cacheBytes > maxCacheBytes {
		d.clearCache()
		offset = d.internState(source)
	}
	target, accepts := d.stepNFA(source, class)
	transition := int32(deadState)
	if class != d.re.alphabet.endClass && (target.restarts && !d.stopsWhenIdle || target.threads != "") {
		transition = d.internState(target) << 1
	}
	if accepts {
		transition |= 1
	}
	d.transitions[offset+class] = transition
	return transition
}

// stepNFA advances the threads of source by a character of class, and reports whether one accepts before it.
func (d *dfa) stepNFA(source dfaState, class int32) (target dfaState, accepts bool) {
	a := &d.re.automata[source.automaton]
	initial, final := a.getEndpoints()
	target = dfaState{automaton: source.automaton, previous: d.re.alphabet.kinds[class], restarts: source.restarts}
	before, after := source.previous, target.previous
	if a.direction == backward {
		before, after = after, before
	}
	d.generation++
	d.encoded = d.encoded[:0]
	for threads, restart := source.threads, source.restarts; !accepts && (threads != "" || restart); {
		for threads != "" {
			state := int32(binary.LittleEndian.Uint32([]byte(threads[:4])))
			if threads = threads[4:]; state == groupEnd {
				break
			}
			d.stack = append(d.stack, state)
		}
		if restart && (len(d.stack) == 0 || a.mode == searchAny) {
			d.stack, restart = append(d.stack, initial), false
		}
		d.computeClosure(a, d.sourceStamps, func(test assertion) bool { return test.holds(before, after) })
		if accepts = d.sourceStamps[final] == d.generation; accepts {
			target.restarts = false // Matches that start further right, like the remaining groups, have lost.
		}
		if class == d.re.alphabet.endClass || accepts && (a.mode == searchAny || a.mode == searchShortest) {
			continue
		}
		for _, state := range d.closure {
			if label, next := d.getLabeledEdge(a, state); state != final && label.chars.contains(d.re.alphabet.starts[class]) {
				d.stack = append(d.stack, next)
			}
		}
		d.computeClosure(a, d.targetStamps, func(assertion) bool { return false })
		d.encoded = appendGroup(d.encoded, d.closure)
	}
	target.threads = string(d.encoded)
	return target, accepts
}

// getLabeledEdge returns the state that holds the label of the edge out of state, and the edge's target.
func (d *dfa) getLabeledEdge(a *automaton, state int32) (label *nfaState, target int32) {
	if a.direction == backward {
		return &d.re.nfa.states[max(state-1, 0)], state - 1
	}
	return &d.re.nfa.states[state], state + 1
}

// computeClosure empties d.stack, following epsilon edges and the assertions that hold. It sets d.closure
// to the newly stamped states that are final or have a labeled edge.
func (d *dfa) computeClosure(a *automaton, stamps []uint64, holds func(assertion) bool) {
	_, final := a.getEndpoints()
	n, stack, closure := &d.re.nfa, d.stack, d.closure[:0]
	for len(stack) > 0 {
		state := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; state < a.states.first || state > a.states.last || stamps[state] == d.generation {
			continue
		}
		stamps[state] = d.generation
		label, next := d.getLabeledEdge(a, state)
		if state == final || label.chars != nil || label.assertion != 0 {
			closure = append(closure, state)
		}
		if label.assertion != 0 && holds(label.assertion) {
			stack = append(stack, next)
		}
		for edge := n.states[state].epsilonHead[a.direction]; edge != 0; edge = n.edges[edge-1].next {
			stack = append(stack, n.edges[edge-1].target)
		}
	}
	d.stack, d.closure = stack, closure
}
