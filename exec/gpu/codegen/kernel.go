package codegen

// kernelBuilder pairs the source of a kernel under construction with its parameter.
type kernelBuilder struct {
	program *Program
	src     *sourceWriter
	params  paramList

	computeTruthTable TruthTableFunc

	// volatile is set if two launches may give different results.
	volatile bool
	// copiesStrings is set if the strings that the kernel reads may be evicted after the launch.
	copiesStrings bool
}

func (g *generator) newKernel() *kernelBuilder {
	k := &kernelBuilder{
		program: g.program, computeTruthTable: g.computeTruthTable,
		src:    acquireSourceWriter(),
		params: paramList{table: &g.slots, slots: make([]Slot, 0, 16), bound: map[Slot]string{}},
	}
	k.src.emitPrologue("Ctx ctx = global<Control>(%s);", k.params.bindAddress(g.program.Control))
	k.src.emitPrologue("CancelPoller poller{ctx};")
	return k
}

// finish adds the kernel to the program. Nothing may be emitted afterwards.
func (k *kernelBuilder) finish() *Kernel {
	kernel := &Kernel{
		Index: len(k.program.Kernels), Source: k.src.finish(len(k.params.slots)), Params: k.params.slots, Constants: k.params.constants,
	}
	k.program.Kernels = append(k.program.Kernels, kernel)
	k.src.release()
	k.src = nil
	return kernel
}
