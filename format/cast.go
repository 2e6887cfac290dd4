package format

import (
	"context"
	"slices"
	"time"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/format/internal/lossless"
	"github.com/gsqld/gsqld/format/schema"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// CastLosslessly prepares source for an INSERT into the columns of the same names among targets. A
// column whose assignment cast could round or truncate a value takes its target's type, and reading such
// a value fails. If INSERT can widen the target's scale, the type has the scale that the values need, which
// takes a pass over them. All other columns are passed through, for INSERT to cast. zone is the session's.
func CastLosslessly(ctx context.Context, source *catalog.VirtualTable, targets []column.Field, zone *time.Location) (*catalog.VirtualTable, error) {
	result := *source
	result.Fields = slices.Clone(source.Fields)
	var widenable []int
	for i, field := range source.Fields {
		if index := schema.FindField(targets, field.Name); index >= 0 && isLossyCast(field.Type, targets[index].Type) {
			if result.Fields[i].Type = targets[index].Type; targets[index].Type.CanWidenScale() {
				widenable = append(widenable, i)
			}
		}
	}
	scales, err := MeasureScales(ctx, source, widenable)
	if err != nil {
		return nil, err
	}
	for i, index := range widenable {
		result.Fields[index].Type = column.NumericType(0, scales[i])
	}
	result.TableSource = catalog.ReadFunc(func(ctx context.Context, projection []int, emit column.Emit) error {
		return source.Read(ctx, projection, func(batch *column.Batch) (err error) {
			columns := slices.Clone(batch.Columns)
			for i, index := range projection {
				if field := result.Fields[index]; field.Type != source.Fields[index].Type {
					if columns[i], err = castVector(columns[i], batch.Rows, field, zone); err != nil {
						return err
					}
				}
			}
			return emit(&column.Batch{Rows: batch.Rows, Columns: columns})
		})
	})
	return &result, nil
}

// MeasureScales reads the projected columns of source, and returns the greatest column.RequiredScale of
// each. A float counts with its shortest exact representation.
func MeasureScales(ctx context.Context, source *catalog.VirtualTable, projection []int) ([]int, error) {
	if len(projection) == 0 {
		return nil, nil
	}
	scales := make([]int, len(projection))
	err := source.Read(ctx, projection, func(batch *column.Batch) error {
		for i, vector := range batch.Columns {
			for row := range batch.Rows {
				value := vector.Value(row)
				if !value.Null && value.Type.Physical() == column.PhysicalFloat64 {
					value = column.TextValue(string(pgcodec.AppendText(nil, value, nil)))
				}
				scales[i] = max(scales[i], pgcodec.RequiredScale(value))
			}
		}
		return nil
	})
	return scales, err
}

// isLossyCast reports whether an assignment cast from source to target exists that can change a value
// without an error.
func isLossyCast(source, target column.Type) bool {
	from, to := source.ID, target.ID
	isFractional := from == column.Numeric || from.Physical() == column.PhysicalFloat64
	isTimestamp := from == column.Timestamp || from == column.TimestampTZ
	switch {
	case source == target:
		return false
	case to.IsInteger(), to == column.Numeric:
		return from.Physical() == column.PhysicalFloat64 || from == column.Numeric && source.Scale > target.Scale
	case to == column.Float4:
		return isFractional || from == column.Int4 || from == column.Int8
	case to == column.Float8:
		return from == column.Numeric || from == column.Int8
	case to == column.Date:
		return isTimestamp
	case to == column.Time:
		return isTimestamp || from == column.Interval || from == column.Time
	case to == column.Timestamp, to == column.TimestampTZ:
		return isTimestamp && target.DroppedDigits > source.DroppedDigits
	default:
		return from.IsText() && (to == column.Name || to == column.InternalChar)
	}
}

func castVector(source *column.Vector, rowCount int, target column.Field, zone *time.Location) (*column.Vector, error) {
	result := schema.NewEmptyVector(target.Type, rowCount)
	for row := range rowCount {
		value := source.Value(row)
		if value.Null {
			result.Append(column.Null(target.Type))
			continue
		}
		converted, err := castValue(value, target.Type, zone)
		if err != nil {
			return nil, sqlerr.From(err).WithWhere(`column %s: "%s"`, target.Name, sqlerr.Excerpt(string(pgcodec.AppendText(nil, value, zone))))
		}
		result.Append(converted)
	}
	return result, nil
}

func castValue(value column.Value, target column.Type, zone *time.Location) (_ column.Value, err error) {
	if value.Type.ID == column.TimestampTZ && target.ID != column.TimestampTZ { // The cast takes the local time in zone.
		if value, err = pgcodec.Parse(column.Timestamp.Type(), string(pgcodec.AppendText(nil, value, zone)), zone); err != nil {
			return value, err
		}
	}
	text, err := lossless.FormatForTarget(value, target)
	if err == nil {
		value, err = lossless.ConvertText(target, text)
	}
	if err != nil {
		return value, err
	}
	return pgcodec.Parse(target, value.Str, zone)
}
