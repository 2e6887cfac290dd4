package bind

import (
	"sync"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// ScaleWidening controls the binding of a write that may need more decimals than an unconstrained numeric
// column has. Its zero value binds an ordinary write.
type ScaleWidening struct {
	// Original, if set, is the target table before it was widened for this statement. The statement reads the
	// widened columns at their original scales, so that their text is what it was when the statement began.
	Original *catalog.Table
	// Probe, if set, makes the query a dry run that records the scales of the new values. It rounds them, has
	// no RETURNING list and allocates no sequence value; its rows must be discarded.
	Probe *ScaleProbe
}

// ScaleProbe collects the scales that a write's values need.
type ScaleProbe struct {
	mutex sync.Mutex
	// Scales has, by name, the columns that have too few decimals. It is complete once the query has run.
	Scales map[string]int
}

func (p *ScaleProbe) record(c catalog.Column, value column.Value) {
	if scale := pgcodec.RequiredScale(value); scale > int(c.Type.Scale) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		if p.Scales == nil {
			p.Scales = map[string]int{}
		}
		p.Scales[c.Name] = max(p.Scales[c.Name], scale)
	}
}

// observeScale returns the expression to assign in place of cast, an assignment cast to the widenable column c.
func (s *statement) observeScale(c catalog.Column, cast *expr.Call) expr.Expr {
	value := cast.Args[0]
	if t := value.Type(); t.ID.IsInteger() || t.ID == column.Numeric && t.Scale <= c.Type.Scale {
		return cast
	}
	s.mayNeedWiderScales = true
	if s.widening.Probe == nil {
		return cast
	}
	if constant, isConstant := value.(*expr.Const); isConstant { // It counts even if no row is written.
		s.widening.Probe.record(c, constant.Value)
	}
	recorded := &expr.Call{Args: []expr.Expr{value}, Func: &function.Function{
		Name: "record_scale", Args: []column.Type{value.Type()}, Result: value.Type(), CanFail: true, Volatile: true,
		Eval: function.MapValues(func(args []column.Value) (column.Value, error) {
			s.widening.Probe.record(c, args[0])
			return args[0], nil
		}),
	}}
	return s.convertNumeric(s.convertNumeric(recorded, column.NumericType(column.MaxDigits, int(c.Type.Scale))), c.Type)
}

// restoreOriginalScales replaces, in columns, each column of t that was widened for this statement by its cast
// to the original type, and returns input with those casts projected.
func (s *statement) restoreOriginalScales(input logical.Node, t *catalog.Table, columns []*expr.Column) logical.Node {
	original := s.widening.Original
	if original == nil || original.ID != t.ID {
		return input
	}
	for i, c := range original.Columns {
		if c.Type != t.Columns[i].Type {
			restored := expr.Assignment{Column: s.plan.Columns.New(c.Name, c.Type), Value: s.convertNumeric(columns[i], c.Type)}
			input, columns[i] = logical.NewProject(input, restored), restored.Column
		}
	}
	return input
}

// restoreTargetScales is restoreOriginalScales for the target's stored row.
func (w *writeBuilder) restoreTargetScales() {
	if w.exprs.stmt.widening.Original == nil {
		return
	}
	columns := sliceutil.Map(w.target.columns, func(a attribute) *expr.Column { return a.column })
	w.Root = w.exprs.stmt.restoreOriginalScales(w.Root, w.Table, columns)
	for i, c := range columns {
		w.target.columns[i].column = c
	}
}

func (s *statement) convertNumeric(value expr.Expr, to column.Type) expr.Expr {
	converted, err := s.types.Convert(value, to, function.Assignment)
	binderr.Check(err, 0)
	return converted
}
