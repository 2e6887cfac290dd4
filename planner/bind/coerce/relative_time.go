package coerce

import (
	"regexp"
	"strings"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/internal/calendar"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
)

var relativeTime = regexp.MustCompile(`(?i)now|today|tomorrow|yesterday`)

var relativeTimeParsers = map[column.TypeID]func(calendar.Parser, string) (int64, error){
	column.Date: calendar.Parser.ParseDate, column.Time: calendar.Parser.ParseTime,
	column.Timestamp: calendar.Parser.ParseTimestamp, column.TimestampTZ: calendar.Parser.ParseTimestampTZ,
}

// resolveRelativeTime replaces words such as "now" and "today" in input, a literal of type k, by their
// values at the start of the transaction.
func (c *Coercer) resolveRelativeTime(input string, k column.TypeID, pos int) string {
	parse := relativeTimeParsers[k]
	if parse == nil || !strings.ContainsAny(input, "wyWY") {
		return input
	}
	word := relativeTime.FindString(input)
	if word == "" {
		return input
	}
	// PostgreSQL would keep the time of the definition, but only its text is stored.
	if c.Stored || c.storedZone != "" {
		panic(sqlerr.Unsupported("'%s' in a view, a default or a constraint", word).WithHint("Use now() or current_date.").At(pos))
	}
	value, err := parse(calendar.Parser{Zone: c.Env.Zone, Now: new(c.Env.Now.UnixMicro())}, input)
	binderr.Check(err, pos)
	return string(pgcodec.AppendText(nil, column.Value{Type: k.Type(), Int: value}, time.UTC))
}
