package calendar

import (
	_ "embed"
	"strings"
	"sync"
	"time"
)

// zoneNames lists Go's own zone files, which it has no call to enumerate.
//
//go:generate sh -c "unzip -Z1 $GOROOT/lib/time/zoneinfo.zip | LC_ALL=C sort > zone_names.txt"
//go:embed zone_names.txt
var zoneNames string

// getZoneLoaders maps each IANA name, in lowercase, to a function that loads the zone once.
var getZoneLoaders = sync.OnceValue(func() map[string]func() (*time.Location, error) {
	loaders := map[string]func() (*time.Location, error){}
	for name := range strings.FieldsSeq(zoneNames) {
		loaders[strings.ToLower(name)] = sync.OnceValues(func() (*time.Location, error) { return time.LoadLocation(name) })
	}
	return loaders
})

// Zones returns the IANA zones, in order of name.
func Zones() (zones []*time.Location) {
	for name := range strings.FieldsSeq(zoneNames) {
		if zone, err := loadByName(name); err == nil {
			zones = append(zones, zone)
		}
	}
	return zones
}
