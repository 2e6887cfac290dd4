// Package testenv decides what a test does when a tool that it needs is absent.
package testenv

import (
	"os"
	"testing"
)

// Missing skips the test for a user and fails it in CI, which installs every tool.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("missing: "+format, args...)
	}
	t.Skipf("missing: "+format, args...)
}
