package physical

import "slices"

// Inputs returns the stages that must have run before s, each once.
func (s *Stage) Inputs() []*Stage {
	var inputs []*Stage
	add := func(stage *Stage) {
		if !slices.Contains(inputs, stage) {
			inputs = append(inputs, stage)
		}
	}
	for _, pipeline := range s.Pipelines {
		switch source := pipeline.Source.(type) {
		case *StageScan:
			add(source.Stage)
		case *RecursiveCTE:
			add(source.Seed.Stage)
			for _, repeated := range source.Loop {
				for _, input := range repeated.Inputs() {
					if !slices.Contains(source.Loop, input) {
						add(input)
					}
				}
			}
		}
		for _, step := range pipeline.Steps {
			if scan := GetStageScan(step); scan != nil {
				add(scan.Stage)
			}
		}
	}
	return inputs
}

// Recursions returns the sources of s that are recursive CTEs.
func (s *Stage) Recursions() (recursions []*RecursiveCTE) {
	for _, pipeline := range s.Pipelines {
		if recursion, ok := pipeline.Source.(*RecursiveCTE); ok {
			recursions = append(recursions, recursion)
		}
	}
	return recursions
}

// Dependencies returns the Inputs of s, and the last stage in the loop of each of its Recursions.
func (s *Stage) Dependencies() []*Stage {
	stages := s.Inputs()
	for _, recursion := range s.Recursions() {
		stages = append(stages, recursion.Step.Stage)
	}
	return stages
}

// NewScan returns a scan of all columns of s.
func (s *Stage) NewScan() *StageScan {
	indexes := make([]int, len(s.Columns))
	for i := range indexes {
		indexes[i] = i
	}
	return &StageScan{Stage: s, Columns: s.Columns, Indexes: indexes}
}
