package column

import (
	"fmt"
	"strings"

	"github.com/gsqld/gsqld/internal/calendar"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/internal/wide"
)

const (
	// MaxDigits is how many digits a numeric holds.
	MaxDigits = 38
	// QuotientScale is the least scale of a quotient, and the scale of bare numeric.
	QuotientScale = 16
	// SecondDigits is how many decimals of a second a time or a timestamp holds.
	SecondDigits = 6
	// PostgresEpochDays is 2000-01-01 as a date. PostgreSQL counts time from there.
	PostgresEpochDays = 10957
	// PostgresEpochMicros is the same instant as a timestamp.
	PostgresEpochMicros = PostgresEpochDays * MicrosPerDay
)

// Type is a TypeID with its modifiers, which for an array are its elements'. Types compare with ==.
type Type struct {
	ID TypeID
	// Precision is a numeric's declared number of digits, or 0.
	Precision uint8
	// Scale is how many of a numeric's digits follow the point.
	Scale uint8
	// Rounded marks a numeric that descends from a quotient or a float. Its products are rounded,
	// where those of other numerics are exact or fail.
	Rounded bool
	// Trimmed marks a numeric whose scale nobody chose. It is shown without trailing zeros, and its
	// products keep its scale instead of growing.
	Trimmed bool
	// DroppedDigits is how many of the SecondDigits a time or a timestamp is declared to round away.
	DroppedDigits uint8
	// Length is the declared length of varchar or char in characters, or 0.
	Length int32
}

// Type returns the type without modifiers. For Numeric that is bare numeric.
func (k TypeID) Type() Type {
	if k.Element() == Numeric {
		return Type{ID: k, Scale: QuotientScale, Trimmed: true}
	}
	return Type{ID: k}
}

// NumericType returns numeric(precision, scale). Precision 0 is for expressions and inferred columns.
func NumericType(precision, scale int) Type {
	return Type{ID: Numeric, Precision: uint8(precision), Scale: uint8(scale)}
}

// Physical returns how the type's values are held.
func (t Type) Physical() PhysicalType { return t.ID.Physical() }

// Array returns the type of t's arrays.
func (t Type) Array() Type {
	t.ID = t.ID.Array()
	return t
}

// Element returns the type of an array's elements. Any other type it returns as it is.
func (t Type) Element() Type {
	t.ID = t.ID.Element()
	return t
}

// IsUnconstrainedNumeric reports whether t is a numeric that PostgreSQL would not round to, so that a value
// with more decimals than t holds is an error.
func (t Type) IsUnconstrainedNumeric() bool { return t.ID == Numeric && t.Precision == 0 && !t.Rounded }

// CanWidenScale reports whether a column of type t gains decimals, up to QuotientScale, when a write needs
// them. The limit lets a dump, which declares the column as bare numeric, restore every value.
func (t Type) CanWidenScale() bool {
	return t.IsUnconstrainedNumeric() && t.Scale < QuotientScale && !t.Trimmed
}

// RoundingOrigin returns what RoundSeconds rounds halves away from. As in PostgreSQL, for a timestamp
// that is the year 2000.
func (t Type) RoundingOrigin() int64 { return PostgresEpochMicros * BoolInt(t.ID != Time) }

// RoundSeconds rounds a time or a timestamp to t's precision.
func (t Type) RoundSeconds(micros int64) (int64, error) {
	if t.DroppedDigits == 0 {
		return micros, nil
	}
	unit, origin := int64(wide.Pow10(int(t.DroppedDigits)).Lo), t.RoundingOrigin()
	half := unit / 2
	if micros < origin {
		half = -half
	}
	if micros = origin + (micros-origin+half)/unit*unit; !calendar.ValidTimestamp(micros) {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "timestamp out of range")
	}
	return micros, nil
}

func (t Type) String() string {
	switch {
	case t.ID >= arrayBit:
		return t.Element().String() + "[]"
	case t.Precision > 0:
		return fmt.Sprintf("numeric(%d,%d)", t.Precision, t.Scale)
	case t.Length > 0:
		return fmt.Sprintf("%s(%d)", t.ID, t.Length)
	case t.DroppedDigits > 0:
		return strings.Replace(t.ID.String(), " ", fmt.Sprintf("(%d) ", t.Modifier()), 1)
	default:
		return t.ID.String()
	}
}

// Modifier returns PostgreSQL's typmod, which but for times counts a four-byte header.
func (t Type) Modifier() int32 {
	switch {
	case t.Precision > 0:
		return int32(t.Precision)<<16 + int32(t.Scale) + 4
	case t.Length > 0:
		return t.Length + 4
	case t.DroppedDigits > 0:
		return SecondDigits - int32(t.DroppedDigits)
	default:
		return -1
	}
}

// Field is a named column of a table, a file or a result.
type Field struct {
	Name   string
	Type   Type
	Origin Origin
}

// Origin names the table's column that a result's column shows unchanged. It is zero for any other.
type Origin struct {
	Table  uint32
	Column uint16
}
