package calendar

import (
	"bytes"
	"strconv"
	"time"
)

// AppendDate appends a date's text.
func AppendDate(dst []byte, days int64) []byte { return appendEra(appendDay(dst, days), days) }

// AppendTimestamp appends a timestamp's text.
func AppendTimestamp(dst []byte, micros int64) []byte {
	days, clock := Split(micros)
	return appendEra(appendTimeOfDay(append(appendDay(dst, days), ' '), uint64(clock)), days)
}

// AppendTimestampTZ appends an instant as local time in zone, with its UTC offset.
func AppendTimestampTZ(dst []byte, micros int64, zone *time.Location) []byte {
	offset := Offset(micros, zone)
	days, clock := Split(micros + offset)
	dst = appendTimeOfDay(append(appendDay(dst, days), ' '), uint64(clock))
	return appendEra(appendOffset(dst, offset/Second), days)
}

// AppendInterval appends an interval's text.
func AppendInterval(dst []byte, months, days int32, micros int64) []byte {
	start, afterNegative := len(dst), false
	begin := func(negative bool) {
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		if negative {
			dst = append(dst, '-')
		} else if afterNegative {
			dst = append(dst, '+')
		}
		afterNegative = negative
	}
	count := func(n int32, unit string) {
		if n == 0 {
			return
		}
		begin(n < 0)
		dst = append(strconv.AppendUint(dst, magnitude(int64(n)), 10), unit...)
		if n != 1 {
			dst = append(dst, 's')
		}
	}
	count(months/12, " year")
	count(months%12, " mon")
	count(days, " day")
	if micros != 0 || len(dst) == start {
		begin(micros < 0)
		dst = appendTimeOfDay(dst, magnitude(micros))
	}
	return dst
}

func appendDay(dst []byte, days int64) []byte {
	year, month, day := ToCivil(days)
	if year <= 0 {
		year = 1 - year
	}
	dst = appendPadded(dst, uint64(year), 4)
	dst = appendPadded(append(dst, '-'), uint64(month), 2)
	return appendPadded(append(dst, '-'), uint64(day), 2)
}

func appendEra(dst []byte, days int64) []byte {
	if days < Date(1, 1, 1) {
		return append(dst, " BC"...)
	}
	return dst
}

func appendTimeOfDay(dst []byte, micros uint64) []byte {
	dst = appendPadded(dst, micros/Hour, 2)
	dst = appendPadded(append(dst, ':'), micros/Minute%60, 2)
	dst = appendPadded(append(dst, ':'), micros/Second%60, 2)
	if fraction := micros % Second; fraction != 0 {
		return bytes.TrimRight(appendPadded(append(dst, '.'), fraction, 6), "0")
	}
	return dst
}

func appendOffset(dst []byte, east int64) []byte {
	sign, seconds := byte('+'), magnitude(east)
	if east < 0 {
		sign = '-'
	}
	dst = appendPadded(append(dst, sign), seconds/3600, 2)
	if seconds%3600 != 0 {
		dst = appendPadded(append(dst, ':'), seconds/60%60, 2)
	}
	if seconds%60 != 0 {
		dst = appendPadded(append(dst, ':'), seconds%60, 2)
	}
	return dst
}

func appendPadded(dst []byte, n uint64, width int) []byte {
	for limit := uint64(10); width > 1; width, limit = width-1, limit*10 {
		if n < limit {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendUint(dst, n, 10)
}

func magnitude(n int64) uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}

// AppendTime appends the text of a time of day.
func AppendTime(dst []byte, clock int64) []byte { return appendTimeOfDay(dst, uint64(clock)) }
