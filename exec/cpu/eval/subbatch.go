package eval

import (
	"strings"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/exec/cpu/internal/accounting"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

// A function body is called with as many rows as are expected to take subBatchDuration and to produce
// subBatchBytes of strings.
const (
	subBatchDuration = 10 * time.Millisecond
	subBatchBytes    = 8 << 20
)

// subBatchRunner calls a function body on sub-batches, and checks cancellation and the memory limit
// between them. The first sub-batch is one row. The size soon reaches the whole batch, unless the
// results are large or the function is slow.
type subBatchRunner struct {
	body         function.Body
	worker       *Worker
	subBatchRows int
	account      accounting.Account

	subArgs   []*column.Vector
	subResult column.Vector
}

func newSubBatchRunner(f *function.Function, worker *Worker) subBatchRunner {
	if f.Result.Physical() == column.PhysicalString && !f.BinaryCoercible {
		worker.BatchSize.nextRows = min(worker.BatchSize.nextRows, 1)
	}
	return subBatchRunner{body: f.Eval, worker: worker, account: worker.Memory.NewAccount()}
}

// run fills out, which has one value per row of args.
func (r *subBatchRunner) run(args []*column.Vector, out *column.Vector) error {
	rowCount := out.Len()
	resultBytes := int64(rowCount) * vecops.ElementBytes(out.Type)
	if rowCount <= r.subBatchRows {
		return r.runSubBatch(args, out, &resultBytes)
	}
	out.Reset(0)
	r.subArgs, r.subResult.Type = sliceutil.Resize(r.subArgs, len(args)), out.Type
	for from, to := 0, 0; from < rowCount; from = to {
		to = min(from+max(r.subBatchRows, 1), rowCount)
		for i, arg := range args {
			r.subArgs[i] = arg.Slice(from, to)
		}
		r.subResult.Reset(to - from)
		if err := r.runSubBatch(r.subArgs, &r.subResult, &resultBytes); err != nil {
			return err
		}
		out.AppendVector(&r.subResult)
	}
	return nil
}

// runSubBatch calls the body once, and adds the size of its strings to resultBytes, the batch's total.
func (r *subBatchRunner) runSubBatch(args []*column.Vector, out *column.Vector, resultBytes *int64) error {
	if err := r.worker.Context.Err(); err != nil {
		return err
	}
	start := time.Now()
	if err := r.body(args, out); err != nil {
		return err
	}
	const growthFactor = 8
	rowCount, stringBytes, elapsed := out.Len(), out.StringBytes(), int(time.Since(start))
	rowsBySize := max(rowCount*subBatchBytes/(stringBytes+1), 1)
	r.subBatchRows = min(max(r.subBatchRows, growthFactor*rowCount), rowCount*int(subBatchDuration)/(elapsed+1), rowsBySize)
	if stringBytes > subBatchBytes/growthFactor {
		r.worker.BatchSize.maxRows = min(r.worker.BatchSize.maxRows, rowsBySize)
	}
	cloneSubstrings(args, out)
	*resultBytes += int64(stringBytes)
	return r.account.Resize(max(r.account.Bytes(), *resultBytes))
}

// cloneSubstrings copies the results that may be short substrings of long arguments. Retaining one
// would keep the whole argument alive while only the substring is charged.
func cloneSubstrings(args []*column.Vector, out *column.Vector) {
	const longStringBytes = 256
	if len(out.Strings) == 0 {
		return
	}
	for _, arg := range args {
		for i, value := range arg.Strings {
			if len(value) > longStringBytes && !out.IsNull(i) && len(out.Strings[i]) < len(value)/2 {
				out.Strings[i] = strings.Clone(out.Strings[i])
			}
		}
	}
}
