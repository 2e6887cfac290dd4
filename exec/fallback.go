package exec

import (
	"errors"
	"strings"

	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/physical"
)

// gpuFailure is an error after which the relations on the GPU cannot be used, and the CPU runs again
// every stage that depends on the GPU.
type gpuFailure struct{ error }

// classifyGPUError returns an error of the GPU engine, as a gpuFailure if the CPU should take over.
func (r *execution) classifyGPUError(err error) error {
	if err != nil && r.shouldFallBack(err) {
		return gpuFailure{err}
	}
	return err
}

// shouldFallBack reports whether the CPU takes over after err. A cardinality violation (class 21) or a
// data exception (class 22) is the statement's answer, which the CPU would only repeat.
func (r *execution) shouldFallBack(err error) bool {
	class := sqlerr.From(err).Code[:2]
	return r.canFallBack && r.ctx.Err() == nil && class != "21" && class != "22"
}

// fallBack moves all remaining stages to the CPU, not only the one that failed: later kernels were
// generated for the layout that its relation would have had on the GPU.
func (r *execution) fallBack(cause error) {
	if errors.Is(cause, device.ErrOutOfMemory) {
		r.profile.Fallback = "the GPU's memory is too small"
	} else {
		firstLine, _, _ := strings.Cut(cause.Error(), "\n")
		r.profile.Fallback = "the GPU engine failed: " + firstLine
	}
	if r.device != nil {
		r.device.Yield()
	}
}

// discardGPUResults forgets every stage that depends on the GPU, including those already on the host.
// A second run of a stage may give other rows, as under a LIMIT, and all its readers must see the same.
func (r *execution) discardGPUResults() {
	r.canFallBack = false
	for _, stage := range r.plan.Stages {
		if r.dependsOnGPU[stage.Number] {
			r.dropRelation(stage)
			r.completed[stage.Number] = false
			r.profile.Stages[stage.Number] = physical.StageProfile{}
		}
	}
}

// findGPUDependents returns, for each stage, whether it runs on the GPU or reads a stage that depends on it.
func findGPUDependents(plan *physical.Plan) []bool {
	dependsOnGPU := make([]bool, len(plan.Stages))
	for i, stage := range plan.Stages {
		dependsOnGPU[i] = stage.Engine == physical.GPU
		for _, input := range stage.Inputs() {
			dependsOnGPU[i] = dependsOnGPU[i] || dependsOnGPU[input.Number]
		}
	}
	return dependsOnGPU
}
