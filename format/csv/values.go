package csv

import (
	"cmp"
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/format/internal/infer"
	"github.com/gsqld/gsqld/format/internal/lossless"
	"github.com/gsqld/gsqld/format/internal/textscan"
)

// parseField converts a field of the column at columnIndex to the column's inferred type.
func (t *fileLayout) parseField(columnIndex int, f textscan.Field) (column.Value, error) {
	inferred := t.fields[columnIndex].Type
	text, isNull, err := t.normalizeField(columnIndex, f, inferred.ID)
	switch {
	case isNull || err != nil:
		return column.Null(inferred), err
	case inferred.ID == column.Text:
		return column.TextValue(text), nil
	default:
		return infer.ParseValue(inferred, text)
	}
}

// convertField converts a field of the column at columnIndex to text for a column of type target.
func (t *fileLayout) convertField(columnIndex int, f textscan.Field, target column.Type) (column.Value, error) {
	text, isNull, err := t.normalizeField(columnIndex, f, target.ID)
	if isNull || err != nil {
		return column.Null(column.Text.Type()), err
	}
	if err := t.numberFormats[columnIndex].CheckTarget(f.Text, target); err != nil {
		return column.Value{}, err
	}
	return lossless.ConvertText(target, text)
}

// normalizeField returns a field of the column at columnIndex in SQL's input syntax for kind.
func (t *fileLayout) normalizeField(columnIndex int, f textscan.Field, kind column.TypeID) (text string, isNull bool, err error) {
	if kind.IsText() || kind == column.Bytea {
		if t.padded && columnIndex > 0 && !f.Quoted {
			f.Text = strings.TrimPrefix(f.Text, " ")
		}
		return f.Text, f.Null || f.Text == "" && !f.Quoted, nil
	}
	if text = strings.TrimSpace(f.Text); f.Null || text == "" {
		return "", true, nil
	}
	switch candidates := &t.candidates[columnIndex]; {
	case t.allText:
	case kind == column.Date, kind == column.Timestamp, kind == column.TimestampTZ:
		text, err = infer.NormalizeDate(text, cmp.Or(t.dateOrder, t.dateOrders[columnIndex]))
	case kind.Category() == column.NumberCategory:
		text, err = candidates.NormalizeNumber(text, t.numberFormats[columnIndex])
	}
	return text, false, err
}
