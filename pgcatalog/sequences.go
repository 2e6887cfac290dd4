package pgcatalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/internal/wide"
)

// sequence is what PostgreSQL would keep for a serial or identity column. Clients recognize such a column by it.
type sequence struct {
	*relation
	*catalog.Sequence
	typeID        column.TypeID
	tableRelation *relation
	column        string
}

// SequenceColumn returns the column that owns the sequence with oid, and its type.
func (c *Catalog) SequenceColumn(oid uint32) (catalog.ObjectAddress, column.TypeID, error) {
	state := c.getState()
	if s := findFirst(state.objects.sequences, func(s *sequence) bool { return s.oid == oid }); s != nil {
		return catalog.ObjectAddress{Schema: s.schema.name, Relation: s.tableRelation.name, Column: s.column}, s.typeID, nil
	}
	if r := state.objects.relationByOID[oid]; r != nil {
		return catalog.ObjectAddress{}, 0, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a sequence`, r.name)
	}
	return catalog.ObjectAddress{}, 0, sqlerr.New(sqlerr.UndefinedTable, "relation with OID %d does not exist", oid)
}

var sequenceColumns = Declare(`last_value int8, log_cnt int8=0, is_called bool`)

// openSequence returns a sequence's one row, if the role may read its table.
func openSequence(checker *auth.Checker, s *sequence) (*catalog.VirtualTable, error) {
	table := auth.Object{Schema: s.schema.name, Relation: s.tableRelation.name}
	if err := checker.Check(auth.RequireSequenceSelect(s.name, table)); err != nil {
		return nil, err
	}
	// AllocatedCount also counts the values that were rejected as out of range.
	allocatedCount, maxValue := s.AllocatedCount.Load(), s.typeID.Type().Range().Max
	last := wide.Mul64(max(allocatedCount-1, 0), s.Step).Add(wide.From64(s.First))
	return sequenceColumns.Relation(s.name, []Row{{"last_value": int64(ifElse(maxValue.Less(last), maxValue, last).Lo), "is_called": allocatedCount > 0}}), nil
}

// sequenceRelations list the sequences.
var sequenceRelations = []*systemRelation{
	{"pg_sequence", 2224, Declare(`seqrelid oid, seqtypid oid, seqstart int8, seqincrement int8, seqmax int8, seqmin int8,
		seqcache int8=1, seqcycle bool`), func(state *catalogState) []Row {
		return sliceutil.Map(state.objects.sequences, func(s *sequence) Row {
			minValue, maxValue := s.getBounds()
			return Row{"seqrelid": s.oid, "seqtypid": s.typeID.OID(), "seqstart": s.Start, "seqincrement": s.Step, "seqmin": minValue, "seqmax": maxValue}
		})
	}},
	// The last value is NULL, as it is in PostgreSQL for a role that may not read it.
	{"pg_sequences", 0, Declare(`schemaname name, sequencename name, sequenceowner name, data_type regtype, start_value int8,
		min_value int8, max_value int8, increment_by int8, cycle bool, cache_size int8=1, last_value int8`), func(state *catalogState) []Row {
		return sliceutil.Map(state.objects.sequences, func(s *sequence) Row {
			minValue, maxValue := s.getBounds()
			return Row{
				"schemaname": s.schema.name, "sequencename": s.name, "sequenceowner": state.roles.NameOf(s.acl.Owner),
				"data_type":   column.AliasValue(column.RegType, s.typeID.OID(), s.typeID.String()),
				"start_value": s.Start, "increment_by": s.Step, "min_value": minValue, "max_value": maxValue,
			}
		})
	}},
}

// buildInformationSequenceRows omits the sequences of identity columns, which the standard counts as part of the column.
func buildInformationSequenceRows(state *catalogState) []Row {
	return sliceutil.Map(filter(state.objects.sequences, func(s *sequence) bool { return !s.Identity && hasAnyPrivilege(state, s.acl) }), func(s *sequence) Row {
		minValue, maxValue := s.getBounds()
		return Row{
			"sequence_catalog": state.session.DatabaseName(), "sequence_schema": s.schema.name, "sequence_name": s.name,
			"data_type": s.typeID.String(), "numeric_precision": 8 * s.typeID.Size(), "start_value": fmt.Sprint(s.Start),
			"minimum_value": fmt.Sprint(minValue), "maximum_value": fmt.Sprint(maxValue), "increment": fmt.Sprint(s.Step),
		}
	})
}

func (s *sequence) getBounds() (minValue, maxValue int64) {
	limits := s.typeID.Type().Range()
	if s.Step < 0 {
		return int64(limits.Min.Lo), max(-1, s.Start)
	}
	return min(1, s.Start), int64(limits.Max.Lo)
}

// sequence returns nil for a column without one.
func (a attribute) sequence() *sequence {
	if a.Sequence == nil {
		return nil
	}
	return a.relation.sequences[a.number-1]
}

// identity returns the column's attidentity.
func (a attribute) identity() string {
	if s := a.sequence(); s != nil && s.Identity {
		return ifElse(s.Always, "a", "d")
	}
	return ""
}

func (a attribute) defaultOID() uint32 { return a.relation.defaultOIDs[a.number-1] }

// getDefaultText returns the text of a column's default, or "".
func getDefaultText(names *nameResolver, a attribute) string {
	if s := a.sequence(); s != nil && !s.Identity {
		return "nextval('" + strings.ReplaceAll(names.formatVisibleName(s.relation), "'", "''") + "'::regclass)"
	}
	return a.Default
}

func getSerialSequence(_ *catalogState, r *relation, args []column.Value) any {
	i := slices.IndexFunc(r.columns, func(c catalog.Column) bool { return c.Name == args[0].Str })
	switch {
	case i < 0:
		return newUndefinedColumnError(r, args[0].Str)
	case r.columns[i].Sequence == nil:
		return nil
	default:
		return r.sequences[i].qualifiedName()
	}
}
