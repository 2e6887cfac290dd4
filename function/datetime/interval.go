package datetime

import (
	"math"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/calendar"
	"github.com/gsqld/gsqld/internal/wide"
)

const (
	daysPerMonth  = 30
	secondsPerDay = calendar.Day / calendar.Second
)

func intervalOperators() []function.Overload {
	add := func(a, b wide.Int128) (wide.Int128, error) { return addIntervals(a, b, 1) }
	subtract := func(a, b wide.Int128) (wide.Int128, error) { return addIntervals(a, b, -1) }
	negate := func(a wide.Int128) (wide.Int128, error) { return subtract(wide.Int128{}, a) }
	premultiply := func(factor float64, span wide.Int128) (wide.Int128, error) { return multiply(span, factor) }
	return []function.Overload{
		function.Fallible("+", function.ParamTypes(interval, interval), interval, function.Map2(add), "interval_add($ctx, $1, $2, 1)"),
		function.Fallible("-", function.ParamTypes(interval, interval), interval, function.Map2(subtract), "interval_add($ctx, $1, $2, -1)"),
		function.Fallible("-", function.ParamTypes(interval), interval, function.Map1(negate), "interval_add($ctx, 0, $1, -1)"),
		function.Fallible("*", function.ParamTypes(interval, double), interval, function.Map2(multiply), "interval_scale($ctx, $1, $2, 1)"),
		function.Fallible("*", function.ParamTypes(double, interval), interval, function.Map2(premultiply), "interval_scale($ctx, $2, $1, 1)"),
		function.Fallible("/", function.ParamTypes(interval, double), interval, function.Map2(divide), "interval_scale($ctx, $1, 1, $2)"),
		function.Fallible("justify_hours", function.ParamTypes(interval), interval, justify(true, false), "interval_justify($ctx, $1, true, false)"),
		function.Fallible("justify_days", function.ParamTypes(interval), interval, justify(false, true), "interval_justify($ctx, $1, false, true)"),
		function.Fallible("justify_interval", function.ParamTypes(interval), interval, justify(true, true), "interval_justify($ctx, $1, true, true)"),
	}
}

// packInterval returns an interval, if its fields fit.
func packInterval(months, days int64, micros wide.Int128) (wide.Int128, error) {
	narrow, fits := micros.Int64()
	if !fits || months != int64(int32(months)) || days != int64(int32(days)) {
		return wide.Int128{}, errIntervalRange
	}
	return column.IntervalValue{Months: int32(months), Days: int32(days), Micros: narrow}.Pack(), nil
}

func unpackInterval(packed wide.Int128) (months, days, micros int64) {
	span := column.UnpackInterval(packed)
	return int64(span.Months), int64(span.Days), span.Micros
}

func addIntervals(a, b wide.Int128, sign int64) (wide.Int128, error) {
	aMonths, aDays, aMicros := unpackInterval(a)
	bMonths, bDays, bMicros := unpackInterval(b)
	return packInterval(aMonths+sign*bMonths, aDays+sign*bDays, wide.From64(aMicros).Add(wide.Mul64(sign, bMicros)))
}

func multiply(span wide.Int128, factor float64) (wide.Int128, error) {
	return scaleInterval(span, factor, 1)
}
func divide(span wide.Int128, divisor float64) (wide.Int128, error) {
	return scaleInterval(span, 1, divisor)
}

// scaleInterval multiplies or divides each field, and carries fractions into the smaller fields. The float64
// conversions prevent fused multiply-adds, which would round differently.
func scaleInterval(span wide.Int128, factor, divisor float64) (wide.Int128, error) {
	if divisor == 0 {
		return wide.Int128{}, errZeroDivisor
	}
	scaled := func(field int64) float64 { return float64(field) * factor / divisor }
	toMicrosecond := func(x float64) float64 { return math.RoundToEven(x*1e6) / 1e6 }
	fits32 := func(x float64) bool { return math.MinInt32 <= x && x <= math.MaxInt32 }

	oldMonths, oldDays, oldMicros := unpackInterval(span)
	months, monthFraction := math.Modf(scaled(oldMonths))
	days, dayFraction := math.Modf(scaled(oldDays))
	carriedDays := toMicrosecond(monthFraction * daysPerMonth)
	seconds := toMicrosecond((dayFraction + carriedDays - math.Trunc(carriedDays)) * secondsPerDay)
	carried := math.Trunc(seconds / secondsPerDay)
	micros := math.RoundToEven(scaled(oldMicros) + float64((seconds-carried*secondsPerDay)*1e6))
	if fits := fits32(scaled(oldMonths)) && fits32(scaled(oldDays)) && -0x1p63 <= micros && micros < 0x1p63; !fits {
		return wide.Int128{}, errIntervalRange
	}
	return packInterval(int64(months), int64(days)+int64(carriedDays)+int64(carried), wide.From64(int64(micros)))
}

// justify turns each 24 hours into a day, each 30 days into a month, or both.
func justify(hours, wholeMonths bool) function.Body {
	return function.Map1(func(span wide.Int128) (wide.Int128, error) {
		months, days, micros := unpackInterval(span)
		if wholeMonths {
			months, days = 0, months*daysPerMonth+days
		}
		if hours {
			days, micros = alignSigns(days+micros/calendar.Day, micros%calendar.Day, calendar.Day)
		}
		if wholeMonths {
			months, days = days/daysPerMonth, days%daysPerMonth
		}
		return packInterval(months, days, wide.From64(micros))
	})
}

// alignSigns gives count and rest, which is less than one unit, the same sign without changing their total.
func alignSigns(count, rest, unit int64) (int64, int64) {
	switch {
	case count > 0 && rest < 0:
		return count - 1, rest + unit
	case count < 0 && rest > 0:
		return count + 1, rest - unit
	default:
		return count, rest
	}
}
