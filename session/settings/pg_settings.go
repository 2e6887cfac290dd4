package settings

import (
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/pgcatalog"
)

var pgSettingsColumns = pgcatalog.Declare(`name text, setting text, unit text, category text, short_desc text, extra_desc text,
	context text, vartype text=string, source text, min_val text, max_val text, enumvals _text, boot_val text, reset_val text,
	sourcefile text, sourceline int4, pending_restart bool`)

// NewView returns pg_settings under the given name. Each value is formatted as by SHOW, with its unit.
func NewView(s *Store, name string) *catalog.VirtualTable {
	var rows []pgcatalog.Row
	defaults := newDefaults(s.initial.Identity)
	for _, p := range parameters {
		row := pgcatalog.Row{
			"name": p.name, "setting": p.get(&s.Current), "short_desc": p.description, "context": "user", "source": "default",
			"boot_val": p.get(&defaults), "reset_val": p.get(&s.initial),
		}
		if p.set == nil {
			row["context"] = "internal"
		}
		if row["setting"] != row["reset_val"] {
			row["source"] = "session"
		} else if row["setting"] != row["boot_val"] {
			row["source"] = "client"
		}
		rows = append(rows, row)
	}
	return pgSettingsColumns.Relation(name, rows)
}
