package calendar

import "time"

// FloorToMicros converts count units to microseconds. Nanoseconds are rounded down, so that an instant
// never moves into the next second, day or year. ok is false on overflow.
func FloorToMicros(count int64, unit time.Duration) (micros int64, ok bool) {
	switch unit {
	case time.Nanosecond:
		micros, _ = FloorDiv(count, 1000)
		return micros, true
	case time.Microsecond:
		return count, true
	default:
		factor := unit.Microseconds()
		return count * factor, count*factor/factor == count
	}
}
