package calendar

import (
	_ "embed"
	"encoding/binary"
	"strings"
	"sync"
	"time"
)

// abbreviationList is PostgreSQL 15's default set. A line has a kind, a definition and its abbreviations.
// The definition of a standard or daylight abbreviation is an offset, and that of a dynamic one is an IANA zone.
//
//go:embed zone_abbreviations.txt
var abbreviationList string

// getAbbreviations maps each abbreviation, in lowercase, to a function that loads its zone once.
var getAbbreviations = sync.OnceValue(func() map[string]func() (NamedZone, error) {
	loaders := map[string]func() (NamedZone, error){}
	for line := range strings.Lines(abbreviationList) {
		words := strings.Fields(line)
		for _, name := range words[2:] {
			loaders[strings.ToLower(name)] = sync.OnceValues(func() (NamedZone, error) {
				zone, err := loadAbbreviation(name, words[1])
				zone.isAbbreviation, zone.impliesDSTStatus = true, words[0] != "standard"
				return zone, err
			})
		}
	}
	return loaders
})

func loadAbbreviation(name, definition string) (NamedZone, error) {
	if offset, err := time.Parse("-07:00", definition); err == nil {
		_, east := offset.Zone()
		return newNamedZone(time.FixedZone(name, east)), nil
	}
	location, err := loadByName(definition)
	zone := newNamedZone(location)
	if zone.UsesLaterOffset = name != "MSK"; err != nil || zone.UsesLaterOffset {
		return zone, err
	}
	// Of these abbreviations only MSK occurs in the IANA data, so it means standard time even in summer.
	// A local time in the hour that was skipped in 2011 takes the new offset.
	start := time.Date(2011, time.March, 26, 23, 0, 0, 0, time.UTC)
	if zone.ToLocal, err = newMoscowStandardTime("MSK", start); err == nil {
		zone.FromLocal, err = newMoscowStandardTime("MSK from local time", start.Add(-time.Hour))
	}
	return zone, err
}

// newMoscowStandardTime returns a zone that is at +04 from start until October 2014, and otherwise at +03.
func newMoscowStandardTime(name string, start time.Time) (*time.Location, error) {
	end := time.Date(2014, time.October, 25, 22, 0, 0, 0, time.UTC)
	// The layout is version 1 of TZif (RFC 8536): the header's counts, the transitions, then two time types.
	data := append([]byte("TZif"), make([]byte, 16)...)
	for _, word := range []int64{0, 0, 0, 2, 2, 4, start.Unix(), end.Unix()} {
		data = binary.BigEndian.AppendUint32(data, uint32(word))
	}
	data = append(data, 1, 0)
	for _, hours := range []uint32{3, 4} {
		data = append(binary.BigEndian.AppendUint32(data, hours*3600), 0, 0)
	}
	return time.LoadLocationFromTZData(name, append(data, "MSK\x00"...))
}
