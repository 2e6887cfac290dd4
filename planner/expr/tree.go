package expr

import (
	"slices"

	"github.com/gsqld/gsqld/column"
)

func (e *Column) Type() column.Type        { return e.T }
func (e *Column) Children() []Expr         { return nil }
func (e *Column) WithChildren([]Expr) Expr { return e }

func (e *Const) Type() column.Type        { return e.Value.Type }
func (e *Const) Children() []Expr         { return nil }
func (e *Const) WithChildren([]Expr) Expr { return e }

func (e *Call) Type() column.Type          { return e.Func.Result }
func (e *Call) Children() []Expr           { return e.Args }
func (e *Call) WithChildren(c []Expr) Expr { return &Call{Func: e.Func, Args: c} }

func (e *And) Type() column.Type          { return column.Bool.Type() }
func (e *And) Children() []Expr           { return e.Args }
func (e *And) WithChildren(c []Expr) Expr { return &And{Args: c} }

func (e *Or) Type() column.Type          { return column.Bool.Type() }
func (e *Or) Children() []Expr           { return e.Args }
func (e *Or) WithChildren(c []Expr) Expr { return &Or{Args: c} }

func (e *Not) Type() column.Type          { return column.Bool.Type() }
func (e *Not) Children() []Expr           { return []Expr{e.Arg} }
func (e *Not) WithChildren(c []Expr) Expr { return &Not{Arg: c[0]} }

func (e *IsNull) Type() column.Type          { return column.Bool.Type() }
func (e *IsNull) Children() []Expr           { return []Expr{e.Arg} }
func (e *IsNull) WithChildren(c []Expr) Expr { return &IsNull{Arg: c[0]} }

func (e *NotDistinct) Type() column.Type          { return column.Bool.Type() }
func (e *NotDistinct) Children() []Expr           { return []Expr{e.Left, e.Right} }
func (e *NotDistinct) WithChildren(c []Expr) Expr { return &NotDistinct{Left: c[0], Right: c[1]} }

func (e *Coalesce) Type() column.Type          { return e.Args[0].Type() }
func (e *Coalesce) Children() []Expr           { return e.Args }
func (e *Coalesce) WithChildren(c []Expr) Expr { return &Coalesce{Args: c} }

func (e *In) Type() column.Type          { return column.Bool.Type() }
func (e *In) Children() []Expr           { return []Expr{e.Arg} }
func (e *In) WithChildren(c []Expr) Expr { return &In{Arg: c[0], Values: e.Values} }

func (e *Case) Type() column.Type { return e.Else.Type() }

func (e *Case) Children() []Expr {
	children := make([]Expr, 0, 2*len(e.Branches)+1)
	for _, b := range e.Branches {
		children = append(children, b.When, b.Then)
	}
	return append(children, e.Else)
}

func (e *Case) WithChildren(c []Expr) Expr {
	branches := make([]Branch, len(e.Branches))
	for i := range branches {
		branches[i] = Branch{When: c[2*i], Then: c[2*i+1]}
	}
	return &Case{Branches: branches, Else: c[len(c)-1]}
}

// Any reports whether test holds for e or for an expression inside it.
func Any(e Expr, test func(Expr) bool) bool {
	return test(e) || slices.ContainsFunc(e.Children(), func(child Expr) bool { return Any(child, test) })
}

// Walk visits e and its subexpressions in preorder.
func Walk(e Expr, visit func(Expr)) {
	visit(e)
	for _, child := range e.Children() {
		Walk(child, visit)
	}
}

// Transform rebuilds e bottom-up, applying change to each node. Unchanged subexpressions are shared.
func Transform(e Expr, change func(Expr) Expr) Expr {
	children := e.Children()
	var changed []Expr
	for i, child := range children {
		if next := Transform(child, change); next != child {
			if changed == nil {
				changed = slices.Clone(children)
			}
			changed[i] = next
		}
	}
	if changed != nil {
		e = e.WithChildren(changed)
	}
	return change(e)
}

// CanFail reports whether evaluating e might raise an error.
func CanFail(e Expr) bool {
	return Any(e, func(e Expr) bool { call, ok := e.(*Call); return ok && call.Func.CanFail })
}

// IsVolatile reports whether e has side effects or may differ between evaluations.
func IsVolatile(e Expr) bool {
	return Any(e, func(e Expr) bool { call, ok := e.(*Call); return ok && call.Func.Volatile })
}
