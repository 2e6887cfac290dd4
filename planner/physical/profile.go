package physical

import "time"

// Profile is the measurements of one execution of a plan.
type Profile struct {
	// Stages has an entry for each of the plan's stages.
	Stages []StageProfile
	// Compile is the wait for kernels, and Transfer the time spent copying to and from the device.
	Compile, Transfer time.Duration
	// Device names the GPU, if a stage ran on one.
	Device string
	// Fallback says why stages that were planned for the GPU ran on the CPU, if any did.
	Fallback string
}

// StageProfile is the measurements of one stage. Time includes that of its pipelines.
type StageProfile struct {
	Rows int64
	Time time.Duration
	// Pipelines has an entry for each of the stage's pipelines.
	Pipelines []PipelineProfile
	// Strategies lists the join and aggregation algorithms that the engine chose, such as "bitmap
	// join".
	Strategies []string
	// FellBack is set if the stage was planned for the GPU and ran on the CPU.
	FellBack bool
}

// PipelineProfile counts the rows that a pipeline read, and those that passed its last step.
type PipelineProfile struct {
	RowsIn, RowsOut int64
	Time            time.Duration
	// BytesIn is the size of the source's columns over RowsIn, as the GPU holds them. The CPU engine
	// leaves it 0.
	BytesIn int64
}

// NewProfile returns an empty profile for plan.
func NewProfile(plan *Plan) *Profile {
	profile := &Profile{Stages: make([]StageProfile, len(plan.Stages))}
	for i, stage := range plan.Stages {
		profile.Stages[i].Pipelines = make([]PipelineProfile, len(stage.Pipelines))
	}
	return profile
}
