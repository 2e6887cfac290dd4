package joinorder

import "github.com/gsqld/gsqld/planner/logical"

const (
	// minSwapRatio is the ratio of right rows to left rows above which a second pass over the left
	// input is cheaper than hashing the right.
	minSwapRatio = 2
	// maxSwappedFanout limits the match candidates per right row, because a semi join that builds on
	// its left input cannot stop at the first match.
	maxSwappedFanout = 4
)

// ChooseBuildSides makes the smaller input of each outer, semi, anti or mark join its build side.
// OrderJoins chooses the build sides of inner joins.
func (o Optimizer) ChooseBuildSides(root logical.Node) logical.Node {
	return logical.Transform(root, func(n logical.Node) logical.Node {
		join, ok := n.(*logical.Join)
		if !ok || join.Kind == logical.Inner || join.Kind == logical.Single {
			return n
		}
		swapped := *join
		switch left, right := o.Estimator.Rows(join.Left), o.Estimator.Rows(join.Right); {
		case join.Kind == logical.Full && right > left:
			swapped.Left, swapped.Right = join.Right, join.Left
		case right > minSwapRatio*left && o.canBuildLeft(join):
			swapped.BuildLeft = true
		default:
			return n
		}
		return &swapped
	})
}

func (o Optimizer) canBuildLeft(n *logical.Join) bool {
	keys, _ := logical.JoinKeys(n.Conditions, o.Estimator.Output(n.Right))
	if len(keys) == 0 || logical.IsOrdered(n.Left) || logical.ReadsWorkingTable(n.Left) {
		return false
	}
	return n.Kind == logical.Left || o.Estimator.Matches(n).Candidates <= maxSwappedFanout*o.Estimator.Rows(n.Right)
}
