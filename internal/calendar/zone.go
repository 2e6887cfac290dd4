package calendar

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Zones work on a machine that has no zone files.

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// maxZoneHours bounds a POSIX offset.
const maxZoneHours = 167

// posixZone matches a zone without daylight saving, such as UTC+3 or <-03>3. It counts westward.
var posixZone = regexp.MustCompile(`^(?:([A-Za-z]*)|<([^>]*)>)([+-]?)(\d{1,3})(?::([0-5]?\d))?(?::([0-5]?\d))?$`)

// LoadZone returns the zone for a value of the TimeZone setting: an IANA name, a number of hours
// east of UTC, or a POSIX offset.
func LoadZone(name string) (*time.Location, error) {
	if hours, err := strconv.ParseFloat(name, 64); err == nil && math.Abs(hours) <= maxZoneHours {
		east := int64(hours * 3600)
		return time.FixedZone("<"+string(appendOffset(nil, east))+">"+string(appendOffset(nil, -east)), int(east)), nil
	}
	return loadByName(name)
}

// NamedZone is what a zone's name or abbreviation denotes.
type NamedZone struct {
	// Location is the zone for date_trunc. FromLocal and ToLocal are the zones for converting in each direction.
	Location, FromLocal, ToLocal *time.Location
	// UsesLaterOffset is set if an instant whose local time occurs twice is converted with the offset of the second occurrence.
	UsesLaterOffset bool
	// impliesDSTStatus marks a daylight or dynamic abbreviation, which may not precede a delimited date.
	isAbbreviation, impliesDSTStatus bool
}

func newNamedZone(zone *time.Location) NamedZone {
	return NamedZone{Location: zone, FromLocal: zone, ToLocal: zone}
}

// ParseZone returns the zone that a timestamp or AT TIME ZONE names: an abbreviation, an IANA name
// or a POSIX offset.
func ParseZone(name string) (NamedZone, error) {
	if load, ok := getAbbreviations()[strings.ToLower(name)]; ok {
		return load()
	}
	zone, err := loadByName(name)
	return newNamedZone(zone), err
}

func loadByName(name string) (*time.Location, error) {
	if load, ok := getZoneLoaders()[strings.ToLower(name)]; ok {
		return load()
	}
	if parts := posixZone.FindStringSubmatch(name); parts != nil {
		west := 0
		for _, part := range parts[4:] {
			n, _ := strconv.Atoi(part) // An absent part is zero.
			west = west*60 + n
		}
		if west/3600 <= maxZoneHours {
			if parts[3] == "-" {
				west = -west
			}
			return time.FixedZone(strings.ToUpper(name), -west), nil
		}
	}
	return nil, sqlerr.New(sqlerr.InvalidParameterValue, "time zone %q not recognized", name)
}

// IsUTC reports whether zone's offset is always zero.
func IsUTC(zone *time.Location) bool {
	return zone == nil || hasFixedOffset(zone) && Offset(0, zone) == 0
}

func hasFixedOffset(zone *time.Location) bool {
	start, end := time.Unix(0, 0).In(zone).ZoneBounds()
	return start.IsZero() && end.IsZero()
}

// Offset returns zone's offset east of UTC at instant, in microseconds. A nil zone is UTC.
func Offset(instant int64, zone *time.Location) int64 {
	if zone == nil || zone == time.UTC {
		return 0
	}
	_, east := time.UnixMicro(instant).In(zone).Zone()
	return int64(east) * Second
}

// ToLocal converts instant to local time in zone.
func ToLocal(instant int64, zone *time.Location) int64 { return instant + Offset(instant, zone) }

// FromLocal converts a local time in zone to an instant. A time that a transition skips uses the offset before
// the transition, and an ambiguous time uses the offset after it.
func FromLocal(local int64, zone *time.Location) int64 {
	if after := Offset(local+Day, zone); Offset(local-after, zone) == after {
		return local - after
	}
	return local - Offset(local-Day, zone)
}
