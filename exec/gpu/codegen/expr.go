package codegen

import (
	"fmt"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/planner/expr"
)

// exprCompiler compiles expressions over the columns that are defined at one point in a kernel. A
// column is loaded where it is first used, so a row that a filter rejects never loads the others.
type exprCompiler struct {
	kernel  *kernelBuilder
	loaders map[expr.ID]func() value
}

func newExprCompiler(k *kernelBuilder) exprCompiler {
	return exprCompiler{kernel: k, loaders: map[expr.ID]func() value{}}
}

func (c exprCompiler) defineColumn(col *expr.Column, v value) {
	c.loaders[col.ID] = func() value { return v }
}

// defineStoredColumns defines columns[i] as stored[i] at rowIndex, or as NULL unless condition is true.
func (c exprCompiler) defineStoredColumns(columns []*expr.Column, stored []*Column, rowIndex, condition string) {
	for i, col := range columns {
		c.loaders[col.ID] = func() value { return stored[i].loadIf(c.kernel, condition, rowIndex) }
	}
}

// compile emits the code for e.
func (c exprCompiler) compile(e expr.Expr) value {
	k := c.kernel
	switch e := e.(type) {
	case *expr.Column:
		v := c.loaders[e.ID]()
		v.Type = e.T
		return v
	case *expr.Const:
		return defineLiteral(k, e.Value)
	case *expr.Call:
		return c.compileCall(e)
	case *expr.And:
		return c.compileConnective(e.Args, false)
	case *expr.Or:
		return c.compileConnective(e.Args, true)
	case *expr.Not:
		v := c.compile(e.Arg)
		return defineBoolean(k, not(v.code), v.isNull)
	case *expr.IsNull:
		return defineBoolean(k, c.compile(e.Arg).isNull, alwaysFalse)
	case *expr.NotDistinct:
		return defineBoolean(k, emitNotDistinct(k, c.compile(e.Left), c.compile(e.Right)), alwaysFalse)
	case *expr.In:
		return emitInList(k, e, c.compile(e.Arg))
	case *expr.Case:
		return c.compileCase(e)
	case *expr.Coalesce:
		return c.compileCoalesce(e)
	default:
		panic(fmt.Sprintf("no kernel code for %T", e))
	}
}

func (c exprCompiler) compileAll[E expr.Expr](exprs []E) []value {
	values := make([]value, len(exprs))
	for i, e := range exprs {
		values[i] = c.compile(e)
	}
	return values
}

// openFilter opens a block for the rows for which predicate is true.
func (c exprCompiler) openFilter(predicate expr.Expr) {
	c.kernel.src.openBlock("if (%s)", c.compile(predicate).isTrue())
}

// compileConnective compiles AND, which short-circuits on false, or OR, which short-circuits on true.
func (c exprCompiler) compileConnective(args []expr.Expr, shortCircuitOn bool) value {
	src := c.kernel.src
	decided, sawNull, nullable := src.declareVariable("bool", alwaysFalse), src.declareVariable("bool", alwaysFalse), false
	for _, arg := range args {
		src.emitIf(not(decided), func() {
			v := c.compile(arg)
			if shortCircuitOn {
				src.emit("%s = %s;", decided, v.isTrue())
			} else {
				src.emit("%s = %s;", decided, v.isFalse())
			}
			if v.Nullable {
				nullable = true
				src.emit("%s |= %s;", sawNull, v.isNull)
			}
		})
	}
	isNull := alwaysFalse
	if nullable {
		isNull = and(sawNull, not(decided))
	}
	if shortCircuitOn {
		return defineBoolean(c.kernel, decided, isNull)
	}
	return defineBoolean(c.kernel, not(decided), isNull)
}

// phi is a value that one of several branches assigns.
type phi struct {
	kernel                   *kernelBuilder
	resultType               column.Type
	code, isNull, isAssigned string
	incoming                 []ColumnProperties
}

func newPhi(k *kernelBuilder, t column.Type) *phi {
	return &phi{
		kernel: k, resultType: t,
		code:       k.src.declareVariable(TypeProperties(t, false).registerType(), "{}"),
		isNull:     k.src.declareVariable("bool", alwaysFalse),
		isAssigned: k.src.declareVariable("bool", alwaysFalse),
	}
}

func (p *phi) assign(v value) {
	v = v.decode(p.kernel)
	p.kernel.src.emit("%s = %s, %s = %s, %s = true;", p.code, v.code, p.isNull, v.isNull, p.isAssigned)
	p.incoming = append(p.incoming, v.ColumnProperties)
}

func (p *phi) defineResult() value {
	merged := p.incoming[0]
	for _, other := range p.incoming[1:] {
		merged = merged.union(other)
	}
	if merged.Type = p.resultType; merged.Nullable {
		return defineValue(p.kernel, merged, p.isNull, "%s", p.code)
	}
	return defineValue(p.kernel, merged, alwaysFalse, "%s", p.code)
}

func (c exprCompiler) compileCase(e *expr.Case) value {
	result := newPhi(c.kernel, e.Type())
	for _, branch := range e.Branches {
		c.kernel.src.emitIf(not(result.isAssigned), func() {
			c.openFilter(branch.When)
			result.assign(c.compile(branch.Then))
		})
	}
	c.kernel.src.emitIf(not(result.isAssigned), func() { result.assign(c.compile(e.Else)) })
	return result.defineResult()
}

func (c exprCompiler) compileCoalesce(e *expr.Coalesce) value {
	result := newPhi(c.kernel, e.Type())
	for i, arg := range e.Args {
		c.kernel.src.emitIf(not(result.isAssigned), func() {
			v := c.compile(arg)
			if i < len(e.Args)-1 {
				c.kernel.src.openBlock("if (%s)", not(v.isNull))
				v.Nullable, v.isNull = false, alwaysFalse
			}
			result.assign(v)
		})
	}
	return result.defineResult()
}

const (
	// maxInlineList is the longest IN list that is compared value by value. A longer one is binary-searched.
	maxInlineList = 12
	// An inline list is padded with its last value to a multiple of inlineListStep, so that lists of
	// similar length share a kernel.
	inlineListStep = 4
)

// emitInList returns the value of e, whose argument is v. The list is sorted.
func emitInList(k *kernelBuilder, e *expr.In, v value) value {
	if result, ok := emitDictionaryPredicate(k, e, v); ok {
		return result
	}
	list := e.Values
	if list.Len() <= maxInlineList {
		var matches []string
		for i := 0; i < list.Len() || i%inlineListStep != 0; i++ {
			matches = append(matches, emitEqual(k, v, defineLiteral(k, list.Value(min(i, list.Len()-1)))))
		}
		return defineBoolean(k, or(matches...), v.isNull)
	}
	entry := TypeProperties(v.Type, false)
	return defineBoolean(k, fmt.Sprintf("sorted_list_contains(global<%[1]s>(%s), %s, [&](%[1]s entry) { return %[4]s(%s, entry); })",
		entry.storageType(), k.params.bindConstant(Constant{Values: list}), k.params.bindLiteral(uint64(list.Len())),
		comparatorName(entry), v.decode(k).code), v.isNull)
}
