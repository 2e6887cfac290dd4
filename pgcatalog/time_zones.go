package pgcatalog

import (
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/calendar"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

var timeZoneRelations = []*systemRelation{
	{"pg_timezone_names", 0, Declare(`name text, abbrev text, utc_offset interval, is_dst bool`), func(state *catalogState) []Row {
		return sliceutil.Map(calendar.Zones(), func(zone *time.Location) Row {
			now := state.session.Functions().Now.In(zone)
			abbreviation, offsetSeconds := now.Zone()
			offset := column.Value{Type: column.Interval.Type(), Int128: column.IntervalValue{Micros: int64(offsetSeconds) * calendar.Second}.Pack()}
			return Row{"name": zone.String(), "abbrev": abbreviation, "utc_offset": offset, "is_dst": now.IsDST()}
		})
	}},
}
