package arrow

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// newFileImporter is newSchemaImporter for a file, whose scan may not project every column. An unsupported
// column is listed as text, and has an entry in unsupportedErrors.
func newFileImporter(schema *arrow.Schema, budget *buffer.Budget) (im *importer, unsupportedErrors []error, err error) {
	fields := schema.Fields()
	unsupportedErrors = make([]error, len(fields))
	for i, field := range fields {
		if _, ok := findDecoder(field.Type); !ok {
			unsupportedErrors[i] = sqlerr.Unsupported(`Arrow column "%s" of type %s`, field.Name, sqlerr.Excerpt(field.Type.Name())).
				WithHint("Name the other columns to read them.")
			fields[i].Type = arrow.Null
		}
	}
	im, err = newSchemaImporter(arrow.NewSchema(fields, nil), budget)
	return im, unsupportedErrors, err
}
