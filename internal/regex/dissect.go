package regex

import "unicode/utf8"

type nodeKind uint8

const (
	// leafNode contains no capture group.
	leafNode nodeKind = iota
	captureNode
	concatNode
	alternationNode
	iterationNode
)

// node is a subexpression in the dissection tree. Its first child is the node after it.
type node struct {
	kind            nodeKind
	prefersShortest bool
	// isSeparable marks a concatNode whose left child must take its longest match.
	isSeparable bool
	// nextSibling is an index into Regexp.nodes, or 0.
	nextSibling int32
	// width is the length of every match in characters, or variableWidth.
	width int32
	// group is the number of a captureNode. maxCount is the limit of an iterationNode.
	group, maxCount int32
	// forward matches the node from its start. backward matches it from its end; for a bounded
	// iterationNode, backward+k matches what may remain after k iterations.
	forward, backward int32
}

// addNode appends the dissection tree of e.
func (re *Regexp) addNode(e *expr) {
	for e.op == opGroup && e.group == 0 {
		e = e.children[0]
	}
	n := node{prefersShortest: e.traits&prefersShortest != 0, width: e.width, group: e.group, maxCount: e.maxCount}
	if e.traits&hasCaptures != 0 {
		n.kind = [...]nodeKind{opGroup: captureNode, opSequence: concatNode, opAlternation: alternationNode, opRepeat: iterationNode}[e.op]
	}
	n.isSeparable = n.kind == concatNode && e.children[0].lookahead.isSeparableFrom(e.children[1].lookahead)
	n.forward, n.backward = int32(len(re.automata)), int32(len(re.automata)+1)
	re.automata = append(re.automata, automaton{e.states, forward, anchoredAtOrigin}, automaton{e.states, backward, anchoredAtOrigin})
	for k := int32(1); n.kind == iterationNode && k < e.maxCount; k++ {
		copySize := e.children[0].states.last - e.children[0].states.first
		re.automata = append(re.automata, automaton{interval{e.states.first + k*copySize, e.states.last}, backward, anchoredAtOrigin})
	}
	if re.nodes = append(re.nodes, n); n.kind == leafNode {
		return
	}
	for i, child := range e.children {
		index := len(re.nodes)
		if re.addNode(child); i < len(e.children)-1 {
			re.nodes[index].nextSibling = int32(len(re.nodes))
		}
	}
}

// dissect sets the offsets of the capture groups within match. A node's span is known to match it, and
// is assigned before the node is visited, so one pass in preorder suffices.
func (m *Matcher) dissect(s string, match span) {
	for i := 2; i < len(m.offsets); i++ {
		m.offsets[i] = -1
	}
	for i := range m.spans {
		m.spans[i].start = -1
	}
	m.spans[0] = match
	for i := range m.re.nodes {
		n, whole, child := &m.re.nodes[i], m.spans[i], int32(i+1)
		if whole.start < 0 || m.err != nil {
			continue
		}
		switch n.kind {
		case leafNode:
		case captureNode:
			m.offsets[2*n.group], m.offsets[2*n.group+1], m.spans[child] = whole.start, whole.end, whole
		case concatNode:
			left := &m.re.nodes[child]
			middle := m.findMidpoint(n, left, &m.re.nodes[left.nextSibling], s, whole)
			m.spans[child], m.spans[left.nextSibling] = span{whole.start, middle}, span{middle, whole.end}
		case alternationNode:
			for m.re.nodes[child].nextSibling != 0 && !m.matchesSpan(&m.re.nodes[child], s, whole) {
				child = m.re.nodes[child].nextSibling
			}
			m.spans[child] = whole
		case iterationNode:
			m.spans[child] = span{m.findLastIteration(n, &m.re.nodes[child], s, whole), whole.end}
		}
	}
}

func (m *Matcher) matchesSpan(n *node, s string, whole span) bool {
	return m.scanForward(n.forward, s, whole, endFilter{minOffset: whole.end}) >= 0
}

// findMidpoint returns the offset that left prefers among those at which it can end and right can start.
func (m *Matcher) findMidpoint(concat, left, right *node, s string, whole span) (middle int) {
	switch {
	case left.width != variableWidth:
		middle = whole.start
		for range left.width {
			_, size := utf8.DecodeRuneInString(s[middle:whole.end])
			middle += size
		}
	case right.width != variableWidth:
		middle = whole.end
		for range right.width {
			_, size := utf8.DecodeLastRuneInString(s[whole.start:middle])
			middle -= size
		}
	case concat.isSeparable:
		middle = m.scanForward(left.forward, s, whole, endFilter{})
	default:
		m.scanBackward(right.backward, s, whole, true)
		middle = m.scanForward(left.forward, s, whole, endFilter{takesFirst: left.prefersShortest, needsMark: true})
	}
	return middle
}

// findLastIteration returns the start of the last iteration of body, or -1 if there is none. From left
// to right, each iteration is the non-empty one that body prefers among those that let the rest match.
func (m *Matcher) findLastIteration(n, body *node, s string, whole span) int {
	if whole.start == whole.end {
		if body.prefersShortest || !m.matchesSpan(body, s, whole) {
			return -1
		}
		return whole.start
	}
	for count := int32(1); count != n.maxCount; count++ {
		if n.maxCount != unbounded {
			m.scanBackward(n.backward+count, s, whole, true)
		} else if count == 1 {
			m.scanBackward(n.backward, s, whole, true)
		}
		end := m.scanForward(body.forward, s, whole, endFilter{takesFirst: body.prefersShortest, needsMark: true, minOffset: whole.start + 1})
		if end == whole.end || end < 0 {
			break
		}
		whole.start = end
	}
	return whole.start
}
