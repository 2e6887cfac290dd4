package main

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/sys/unix"
)

// byteSize is a number of bytes. As in PostgreSQL, each unit is 1024 times the previous one.
type byteSize int64

func (s *byteSize) UnmarshalText(text []byte) error {
	value := string(text)
	digits := strings.TrimRightFunc(value, unicode.IsLetter)
	unit := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(value[len(digits):]), "ib"), "b")
	shift, known := map[string]int{"": 0, "k": 10, "m": 20, "g": 30, "t": 40}[unit]
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if total := math.Ldexp(number, shift); known && err == nil && total >= 1 && total < math.MaxInt64 {
		*s = byteSize(total)
		return nil
	}
	return fmt.Errorf("expected a size such as 512MB or 16GB, not %q", value)
}

// getHostMemory returns the machine's memory, or its control group's limit if that is less.
func getHostMemory() byteSize {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // It fails only for a bad pointer.
	total := byteSize(info.Totalram) * byteSize(info.Unit)
	var limit byteSize
	if text, err := os.ReadFile("/sys/fs/cgroup/memory.max"); err == nil && limit.UnmarshalText(bytes.TrimSpace(text)) == nil {
		return min(total, limit)
	}
	return total
}
