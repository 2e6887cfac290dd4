package calendar

import "time"

// keyword is the meaning of a word that is not a zone.
type keyword uint8

const (
	notKeyword keyword = iota
	ignoredKeyword
	eraKeyword
	meridiemKeyword
	midnightKeyword
	relativeKeyword
	epochKeyword
	monthKeyword
	weekdayKeyword
	unsupportedKeyword
)

func classifyWord(word string) keyword {
	switch word {
	case "at", "on", "t":
		return ignoredKeyword
	case "ad", "bc":
		return eraKeyword
	case "am", "pm":
		return meridiemKeyword
	case "allballs":
		return midnightKeyword
	case "now", "today", "tomorrow", "yesterday":
		return relativeKeyword
	case "epoch":
		return epochKeyword
	case "infinity", "-infinity", "dst", "j", "jd", "julian", "y", "m", "d", "h", "mm", "s", "dow", "doy", "isodow", "isoyear":
		return unsupportedKeyword
	}
	switch {
	case parseMonthName(word) != 0:
		return monthKeyword
	case isWeekdayName(word):
		return weekdayKeyword
	default:
		return notKeyword
	}
}

func (r *timestampReader) readWord(word string) error {
	switch kind := classifyWord(word); {
	case kind == notKeyword:
		if r.readZone(word) != nil {
			return errSyntax
		}
		return nil
	case kind == ignoredKeyword:
		return nil
	case kind == unsupportedKeyword:
		return errUnsupported
	case kind == eraKeyword:
		r.isBC = word == "bc"
		return r.markSeen(eraField)
	case kind == meridiemKeyword:
		r.isPM = word == "pm"
		return r.markSeen(meridiemField)
	case kind == midnightKeyword:
		r.zone, r.isEpoch = time.UTC, false
		return r.markSeen(clockField | zoneField)
	case r.isTimeOfDay && word != "now":
		return errSyntax
	case kind == relativeKeyword:
		return r.readRelativeWord(word)
	case kind == epochKeyword:
		r.isEpoch = true
		return r.markSeen(epochField)
	case kind == weekdayKeyword:
		return r.markSeen(weekdayField)
	}
	if r.seen&(monthField|dayField) == monthField && !r.hasMonthName && 1 <= r.month && r.month <= 31 {
		r.day, r.seen = r.month, r.seen^(monthField|dayField) // The number before the name was the day.
	}
	r.month, r.hasMonthName = parseMonthName(word), true
	return r.markSeen(monthField)
}

func (r *timestampReader) readRelativeWord(word string) error {
	if r.Now == nil {
		return errUnsupported
	}
	fields, offset := dateFields, Offset(*r.Now, r.Zone)
	days, clock := Split(*r.Now + offset)
	switch word {
	case "tomorrow":
		days++
	case "yesterday":
		days--
	case "now":
		if r.hours, r.subHour = FloorDiv(clock, Hour); r.isTimeOfDay {
			return r.markSeen(clockField)
		}
		fields, r.zone = dateFields|clockField|zoneField, time.FixedZone("", int(offset/Second))
	}
	r.year, r.month, r.day = ToCivil(days)
	r.isEpoch = false
	return r.markSeen(fields)
}
