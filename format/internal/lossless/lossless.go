// Package lossless converts values for existing columns, and fails where PostgreSQL's input rules or casts
// would round a value or drop a part of it.
package lossless

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/format/internal/infer"
	"github.com/gsqld/gsqld/format/schema"
	"github.com/gsqld/gsqld/internal/calendar"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// ConvertText returns text as input for a column of type target. It fails if the input is invalid,
// and also where PostgreSQL's input rules would round it or drop a part of it. The result is text
// because the server resolves a timestamptz without an offset, in the session's time zone.
func ConvertText(target column.Type, text string) (column.Value, error) {
	var err error
	switch kind := target.ID; {
	case kind == column.Text:
	case kind.IsInteger(), kind == column.Numeric:
		text, err = convertExactNumber(target, text)
	case kind.Physical() == column.PhysicalFloat64:
		err = checkFloat(target, text)
	case kind == column.Date, kind == column.Time, kind == column.Timestamp, kind == column.TimestampTZ:
		text = infer.TruncateToMicroseconds(text)
		err = checkDateTime(target, text)
	default:
		err = checkValue(target, text)
	}
	return column.TextValue(text), err
}

func newLossError(target column.Type, lostPart string) error {
	return sqlerr.New(sqlerr.DataException, "type %s would lose %s of the value", target, lostPart).
		WithHint("Change the column's type with ALTER TABLE, or the value in the input.")
}

// convertExactNumber also accepts an integer that is written as 3.0 or 1e3.
func convertExactNumber(target column.Type, text string) (string, error) {
	if target.ID.IsInteger() && infer.CanParse(target.ID, text) {
		return text, nil
	}
	var number infer.NumberLiteral
	if target.ID == column.Numeric && number.Scan(text) && number.IsPlain() && number.FitsDigits(target.Digits(), int(target.Scale)) {
		return text, nil
	}
	exact, err := pgcodec.Parse(column.NumericType(0, int(target.Scale)), text, nil)
	switch {
	case err == nil && target.ID.IsInteger():
		text = exact.Int128.String()
	case err == nil && exact.Int128.FitsDigits(target.Digits()):
		return text, nil
	case err != nil:
		if _, err := pgcodec.Parse(column.NumericType(column.MaxDigits, int(target.Scale)), text, nil); err == nil {
			return "", newLossError(target, "digits")
		}
	}
	_, err = pgcodec.Parse(target, text, nil)
	return text, err
}

func checkFloat(target column.Type, text string) error {
	var number infer.NumberLiteral
	isDecimal := number.Scan(strings.TrimSpace(text)) && number.IsPlain()
	if isDecimal && number.FitsFloat(target.ID.FloatBits()) {
		return nil
	}
	if _, err := pgcodec.Parse(target, text, nil); err != nil || !isDecimal {
		return err
	}
	return newLossError(target, "digits")
}

// checkDateTime accepts a zero offset for a type without a time zone, since ignoring it and converting
// to UTC then agree.
func checkDateTime(target column.Type, text string) error {
	value, err := pgcodec.Parse(target, text, time.UTC)
	if err != nil || target.ID == column.Date && len(text) <= len(time.DateOnly) && strings.IndexByte(text, ':') < 0 {
		return err
	}
	if target.DroppedDigits > 0 {
		if unrounded, _ := pgcodec.Parse(target.ID.Type(), text, time.UTC); unrounded.Int != value.Int {
			return newLossError(target, "fractional seconds")
		}
	}
	switch target.ID {
	case column.TimestampTZ:
		return nil
	case column.Time:
		if infer.CanParse(column.Date, text) {
			return newLossError(target, "the date")
		}
		text = "2000-01-01 " + text
	}
	local, _ := calendar.ParseTimestamp(text)
	switch instant, _ := calendar.ParseTimestampTZ(text, time.UTC); {
	case target.ID == column.Date && local != value.Int*column.MicrosPerDay:
		return newLossError(target, "the time of day")
	case instant != local:
		return newLossError(target, "the time zone")
	default:
		return nil
	}
}

// checkValue covers the types other than numbers, dates and times.
func checkValue(target column.Type, text string) error {
	value, err := pgcodec.Parse(target, text, time.UTC)
	switch kind := target.ID; {
	case err != nil:
		return err
	case kind == column.Name && value.Str != text, kind == column.InternalChar && len(text) > 1 && value.Str != text:
		return newLossError(target, "characters")
	case kind == kind.Array():
		elements, err := pgcodec.Parse(column.Text.Type().Array(), text, nil)
		if err != nil {
			return err
		}
		for element := range elements.All() {
			if _, err := ConvertText(target.Element(), element.Str); err != nil && !element.Null {
				return err
			}
		}
	}
	return nil
}

// FormatForTarget returns the text of value that a column of type target should parse.
func FormatForTarget(value column.Value, target column.Type) (string, error) {
	switch {
	case value.Type.ID == column.Bytea && target.ID.IsText(): // Older Parquet writers do not annotate strings.
		return value.Str, pgcodec.CheckEncoding(value.Str)
	case value.Type.ID.IsText() && target.ID == column.Bytea:
		value.Type = target
	case value.Type.Physical() == column.PhysicalFloat64 && target.ID.IsInteger() && value.Float == math.Trunc(value.Float):
		return strconv.FormatFloat(value.Float, 'f', 0, 64), nil // The shortest form of 2^60 is another integer.
	}
	return string(pgcodec.AppendText(make([]byte, 0, 48), value, time.UTC)), nil
}

// ConvertBatches returns an Emit that applies ConvertText to batches of fields, from a file with types of its
// own. A column that already has its type in targets is passed through, as is everything if targets is nil.
// path and firstRow, the index in the file of the first batch's first row, locate errors.
func ConvertBatches(path string, firstRow int64, fields []column.Field, targets []column.Type, emit column.Emit) column.Emit {
	if targets == nil {
		return emit
	}
	return func(batch *column.Batch) error {
		converted := &column.Batch{Rows: batch.Rows, Columns: make([]*column.Vector, len(targets))}
		for i, source := range batch.Columns {
			if converted.Columns[i] = source; source.Type == targets[i] {
				continue
			}
			converted.Columns[i] = schema.NewEmptyVector(column.Text.Type(), batch.Rows)
			for row := range batch.Rows {
				if source.IsNull(row) {
					converted.Columns[i].Append(column.Null(column.Text.Type()))
					continue
				}
				text, err := FormatForTarget(source.Value(row), targets[i])
				var value column.Value
				if err == nil {
					value, err = ConvertText(targets[i], text)
				}
				if err != nil {
					return sqlerr.From(err).WithWhere(`file "%s", row %d, column %s: "%s"`,
						path, firstRow+int64(row)+1, fields[i].Name, sqlerr.Excerpt(text))
				}
				converted.Columns[i].Append(value)
			}
		}
		firstRow += int64(batch.Rows)
		return emit(converted)
	}
}
