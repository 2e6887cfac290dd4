package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// limitHeap sets Go's soft memory limit from budgetBytes, the value of --memory, unless GOMEMLIMIT is set.
// It sets the limit again after each garbage collection.
func limitHeap(budgetBytes, hostBytes int64) {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(getHeapLimit(budgetBytes, hostBytes, int64(live[0].Value.Uint64())))
	// The sentinel holds a pointer, so that the allocator does not pack it with an object that stays live.
	runtime.AddCleanup(new(*byte), func(struct{}) { limitHeap(budgetBytes, hostBytes) }, struct{}{})
}

// getHeapLimit returns budgetBytes, or more if liveBytes comes near it: a heap that cannot shrink below its
// limit is collected continuously. The result exceeds 90% of hostBytes only if budgetBytes does.
func getHeapLimit(budgetBytes, hostBytes, liveBytes int64) int64 {
	const runtimeBytes = 32 << 20
	return max(budgetBytes, min(liveBytes+liveBytes/4+runtimeBytes, hostBytes/10*9))
}
