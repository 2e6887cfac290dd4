package regex

// maxNFAStates bounds the size of a pattern once its repetitions are expanded.
const maxNFAStates = 1 << 18

type direction uint8

const (
	forward direction = iota
	backward
)

// interval is the states from first to last. With the edges between them, they are the NFA of a
// subexpression: first is its initial state and last its final state, or the reverse when run backward.
type interval struct{ first, last int32 }

// nfaState labels the edge to the next state with either chars or an assertion, if there is such an edge.
type nfaState struct {
	chars     charSet
	assertion assertion
	// epsilonHead is, for each direction, 1 + the index of the state's first epsilon edge, or 0.
	epsilonHead [2]int32
}

// epsilonEdge is an element of a linked list. next is encoded like epsilonHead.
type epsilonEdge struct{ target, next int32 }

// nfa is a Thompson automaton that can be traversed in both directions.
type nfa struct {
	states []nfaState
	edges  []epsilonEdge
	// charSets has the set of each opChars node once, however often the node is repeated.
	charSets []charSet
}

func (n *nfa) isFull() bool { return len(n.states) > maxNFAStates }

func (n *nfa) lastState() int32 { return int32(len(n.states) - 1) }

// addState appends a state, with an epsilon edge from each of sources.
func (n *nfa) addState(sources ...int32) int32 {
	n.states = append(n.states, nfaState{})
	for _, source := range sources {
		n.addEpsilon(source, n.lastState())
	}
	return n.lastState()
}

func (n *nfa) addEpsilon(source, target int32) {
	for d, ends := range [...][2]int32{forward: {source, target}, backward: {target, source}} {
		head := &n.states[ends[0]].epsilonHead[d]
		n.edges = append(n.edges, epsilonEdge{ends[1], *head})
		*head = int32(len(n.edges))
	}
}

// addExpr appends at least one state for e, which starts at the current last state.
// An edge that skips or repeats a child has an end outside the child's interval.
func (n *nfa) addExpr(e *expr) {
	if n.isFull() {
		return
	}
	first := n.lastState()
	e.width = 0
	switch e.op {
	case opChars:
		if e.states.last == 0 {
			n.charSets = append(n.charSets, e.chars)
		}
		n.states[first].chars, e.width = e.chars, 1
		n.addState()
	case opAssertion:
		n.states[first].assertion = e.assertion
		n.addState()
	case opSequence, opGroup:
		for _, child := range e.children {
			if n.addExpr(child); e.width == variableWidth || child.width == variableWidth {
				e.width = variableWidth
			} else {
				e.width += child.width
			}
		}
		if len(e.children) == 0 {
			n.addState(first)
		}
	case opAlternation:
		n.addAlternation(e)
	case opRepeat:
		n.addRepeat(e)
	}
	e.states = interval{first, n.lastState()}
	e.computeLookahead()
}

func (n *nfa) addAlternation(e *expr) {
	first := n.lastState()
	var exits []int32
	for i, child := range e.children {
		n.addState(first)
		if n.addExpr(child); i == 0 {
			e.width = child.width
		} else if child.width != e.width {
			e.width = variableWidth
		}
		exits = append(exits, n.lastState())
	}
	n.addState(exits...)
}

// addRepeat chains copies of the child. If e.maxCount is unbounded, the last copy is a loop.
func (n *nfa) addRepeat(e *expr) {
	child, copyCount := e.children[0], e.maxCount
	if e.maxCount == unbounded {
		copyCount = max(e.minCount, 1)
	}
	var exits []int32
	for i := int32(0); i < copyCount && !n.isFull(); i++ {
		if i >= e.minCount {
			exits = append(exits, n.lastState())
		}
		if e.maxCount != unbounded || i < copyCount-1 {
			n.addExpr(child)
			continue
		}
		loop := n.addState(n.lastState())
		n.addState(loop)
		n.addExpr(child)
		n.addEpsilon(n.lastState(), loop)
	}
	n.addState(append(exits, n.lastState())...)
	if e.width = variableWidth; e.maxCount == 0 {
		e.width = 0
	} else if e.minCount == e.maxCount && child.width != variableWidth {
		e.width = e.minCount * child.width
	}
}
