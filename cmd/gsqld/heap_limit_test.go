package main

import "testing"

func TestHeapLimitFollowsTheBudget(t *testing.T) {
	const mebibyte, budgetBytes, hostBytes = 1 << 20, 256 << 20, 1000 << 20
	for live, expected := range map[int64]int64{0: 256, 160: 256, 256: 352, 800: 900} {
		if got := getHeapLimit(budgetBytes, hostBytes, live*mebibyte); got != expected*mebibyte {
			t.Errorf("with %d MiB live the limit is %d bytes, expected %d MiB", live, got, expected)
		}
	}
}
