package pgwire

import (
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// resultWriter is the session.Client of one Query or Execute message.
type resultWriter struct {
	*conn
	// sendsRowDescription is set in the simple protocol, where a RowDescription precedes the rows.
	sendsRowDescription bool
	// binary has an entry for each column, or none if all are text.
	binary []bool
}

func (r *resultWriter) Columns(fields []column.Field) {
	if r.sendsRowDescription {
		r.out.send(newRowDescription(fields, nil))
	}
}

func (r *resultWriter) Complete(tag string) {
	if tag == "" {
		r.out.send(&pgproto3.EmptyQueryResponse{})
	} else {
		r.out.send(&pgproto3.CommandComplete{CommandTag: []byte(tag)})
	}
}

func (r *resultWriter) Notice(severity string, notice *sqlerr.Error) {
	r.out.send((*pgproto3.NoticeResponse)(newErrorResponse(severity, notice)))
}

func newRowDescription(fields []column.Field, binary []bool) *pgproto3.RowDescription {
	descriptions := make([]pgproto3.FieldDescription, len(fields))
	for i, field := range fields {
		descriptions[i] = pgproto3.FieldDescription{
			Name: []byte(sanitizeCString(field.Name)), DataTypeOID: field.Type.ID.OID(),
			DataTypeSize: field.Type.ID.Size(), TypeModifier: field.Type.Modifier(),
			TableOID: field.Origin.Table, TableAttributeNumber: field.Origin.Column,
		}
		if binary != nil && binary[i] {
			descriptions[i].Format = pgproto3.BinaryFormat
		}
	}
	return &pgproto3.RowDescription{Fields: descriptions}
}
