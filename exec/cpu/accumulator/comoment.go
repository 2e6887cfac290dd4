package accumulator

import (
	"math"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// comoment accumulates expr.Comoment in one pass, by the updates of Youngs and Cramer.
type comoment struct {
	groupStates[comomentState]
	binaryOnly
}

// comomentState sums offsets from a group's first pair, which stay small however large the mean is.
type comomentState struct {
	count, firstX, firstY, sumX, sumY, product float64
	// hasNonFinite is true if an input is infinite or NaN. Otherwise a non-finite product is an overflow.
	hasNonFinite bool
}

func (c *comoment) updateBinary(groups []int32, xs, ys *column.Vector) {
	for i, group := range groups {
		if x, y := xs.Floats[i], ys.Floats[i]; !xs.IsNull(i) {
			c.states[group].merge(comomentState{count: 1, firstX: x, firstY: y, hasNonFinite: !isFinite(x) || !isFinite(y)})
		}
	}
}

func (m *comomentState) merge(other comomentState) {
	if m.count == 0 || other.count == 0 {
		if m.count == 0 {
			*m = other
		}
		return
	}
	sumX, sumY := other.sumX+other.count*(other.firstX-m.firstX), other.sumY+other.count*(other.firstY-m.firstY)
	deltaX, deltaY := sumX*m.count-m.sumX*other.count, sumY*m.count-m.sumY*other.count
	m.product += other.product + deltaX*deltaY/(m.count*other.count*(m.count+other.count))
	m.count, m.sumX, m.sumY, m.hasNonFinite = m.count+other.count, m.sumX+sumX, m.sumY+sumY, m.hasNonFinite || other.hasNonFinite
}

func (c *comoment) Merge(groups []int32, source Accumulator, sourceGroups []int32) {
	sourceStates := source.(*comoment).states
	for i, group := range groups {
		c.states[group].merge(sourceStates[sourceGroups[i]])
	}
}

func (c *comoment) Finalize(out *column.Vector) error {
	for group, state := range c.states {
		switch {
		case state.count == 0:
			setNull(out, group)
		case state.hasNonFinite:
			out.Floats[group] = math.NaN()
		case !isFinite(state.product):
			return sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: overflow")
		default:
			out.Floats[group] = state.product
		}
	}
	return nil
}
