package codegen

import (
	"fmt"
	"strconv"
	"sync"
)

// sourceWriter accumulates the C++ text of one kernel. It tracks the open blocks, names variables and
// eliminates common subexpressions.
type sourceWriter struct {
	// prologue and epilogue run once in each thread, before and after the body.
	prologue, body, epilogue []byte
	variableCount            int

	// inScope maps each subexpression that is visible at the end of the body to its variable.
	inScope map[subexpression]string
	// declared lists the keys of inScope in order, and blockStarts has its length at the start of each
	// open block.
	declared    []subexpression
	blockStarts []int
}

type subexpression struct{ ctype, code string }

// sourceWriters recycles the writers' buffers, because kernels are generated for every query.
var sourceWriters = sync.Pool{New: func() any { return &sourceWriter{inScope: map[subexpression]string{}} }}

func acquireSourceWriter() *sourceWriter { return sourceWriters.Get().(*sourceWriter) }

// release resets w, which must have no open block, and makes it available to acquireSourceWriter.
func (w *sourceWriter) release() {
	clear(w.inScope)
	w.prologue, w.body, w.epilogue, w.declared, w.variableCount = w.prologue[:0], w.body[:0], w.epilogue[:0], w.declared[:0], 0
	sourceWriters.Put(w)
}

func appendLine(text []byte, indent int, format string, args ...any) []byte {
	for range indent {
		text = append(text, "  "...)
	}
	return append(fmt.Appendf(text, format, args...), '\n')
}

func (w *sourceWriter) emitPrologue(format string, args ...any) {
	w.prologue = appendLine(w.prologue, 1, format, args...)
}

func (w *sourceWriter) emitEpilogue(format string, args ...any) {
	w.epilogue = appendLine(w.epilogue, 1, format, args...)
}

// emit appends a line to the body.
func (w *sourceWriter) emit(format string, args ...any) {
	w.body = appendLine(w.body, 1+w.depth(), format, args...)
}

// depth returns the number of open blocks.
func (w *sourceWriter) depth() int { return len(w.blockStarts) }

// openBlock starts a block. A block that is not closed extends to the end of the body.
func (w *sourceWriter) openBlock(format string, args ...any) {
	w.emit(format, args...)
	w.body = append(w.body[:len(w.body)-1], " {\n"...)
	w.blockStarts = append(w.blockStarts, len(w.declared))
}

// closeBlocks ends blocks until depth of them are open.
func (w *sourceWriter) closeBlocks(depth int) {
	for w.depth() > depth {
		start := w.blockStarts[w.depth()-1]
		for _, e := range w.declared[start:] {
			delete(w.inScope, e)
		}
		w.declared, w.blockStarts = w.declared[:start], w.blockStarts[:w.depth()-1]
		w.emit("}")
	}
}

// emitBlock emits a block that starts with header, and closes any blocks that emitBody leaves open.
func (w *sourceWriter) emitBlock(header string, emitBody func()) {
	depth := w.depth()
	w.openBlock("%s", header)
	emitBody()
	w.closeBlocks(depth)
}

// emitIf emits code that runs only if condition is true.
func (w *sourceWriter) emitIf(condition string, emitBody func()) {
	if condition == alwaysTrue {
		emitBody()
	} else {
		w.emitBlock("if ("+condition+")", emitBody)
	}
}

// emitLambda emits a lambda that returns the expression that emitBody returns, and returns its name.
func (w *sourceWriter) emitLambda(params, resultType string, emitBody func() string) string {
	name := w.newName("f")
	w.emitBlock("auto "+name+" = [&]("+params+") -> "+resultType, func() { w.emit("return %s;", emitBody()) })
	w.emit(";")
	return name
}

// emitVoidLambda is emitLambda for a lambda without a result.
func (w *sourceWriter) emitVoidLambda(params string, emitBody func()) string {
	return w.emitLambda(params, "void", func() string {
		emitBody()
		return ""
	})
}

func (w *sourceWriter) newName(prefix string) string {
	w.variableCount++
	return prefix + strconv.Itoa(w.variableCount)
}

// declareVariable declares a new variable and returns its name.
func (w *sourceWriter) declareVariable(ctype, initializer string) string {
	name := w.newName("v")
	w.emit("%s %s = %s;", ctype, name, initializer)
	return name
}

// declareConst returns a const variable that holds an expression, and reuses one that is in scope. The
// expression must have the same value everywhere in that scope.
func (w *sourceWriter) declareConst(ctype, format string, args ...any) string {
	e := subexpression{ctype, fmt.Sprintf(format, args...)}
	name, ok := w.inScope[e]
	if !ok {
		name = w.declareVariable("const "+ctype, e.code)
		w.inScope[e], w.declared = name, append(w.declared, e)
	}
	return name
}

// finish closes the open blocks and returns the source of a kernel with paramCount parameter words.
func (w *sourceWriter) finish(paramCount int) string {
	w.closeBlocks(0)
	return "struct Args { Word words[" + strconv.Itoa(paramCount) + "]; };\nKERNEL(Args, a) {\n" +
		string(w.prologue) + string(w.body) + string(w.epilogue) + "}\n"
}
