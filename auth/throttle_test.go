package auth

import (
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// These addresses are only passed as arguments.
var (
	firstHost, sameNetwork = netip.MustParseAddr("2001:db8::1"), netip.MustParseAddr("2001:db8::2")
	otherHost              = netip.MustParseAddr("192.0.2.1")
)

func TestFailedLoginsDelayTheirHostAndRole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var throttle Throttle
		expectDelay := func(role string, address netip.Addr, succeeded bool, expected time.Duration) {
			t.Helper()
			if start := time.Now(); !throttle.Wait(role, address, succeeded) || time.Since(start) != expected {
				t.Errorf("%s from %s waits %s, expected %s", role, address, time.Since(start), expected)
			}
		}
		for _, expected := range []time.Duration{0, 0, 0, time.Second, time.Second} {
			expectDelay("ada", firstHost, false, expected)
		}
		expectDelay("bob", firstHost, true, 0)
		expectDelay("ada", otherHost, true, 0)
		expectDelay("ada", sameNetwork, true, time.Second)
		time.Sleep(time.Minute)
		if expectDelay("bob", otherHost, false, 0); len(throttle.expiresAt) != 1 {
			t.Errorf("%d entries remain, expected 1", len(throttle.expiresAt))
		}
	})
}

func TestConcurrentAttemptsAreRateLimited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var throttle Throttle
		var answered atomic.Int32
		var attempts sync.WaitGroup
		for range 100 {
			attempts.Go(func() {
				if throttle.Wait("ada", firstHost, false) {
					answered.Add(1)
				}
			})
		}
		if synctest.Wait(); throttle.Wait("ada", firstHost, true) {
			t.Error("a correct password is answered while wrong ones are rejected")
		}
		if attempts.Wait(); answered.Load() != 6 {
			t.Errorf("%d attempts were answered", answered.Load())
		}
	})
}
