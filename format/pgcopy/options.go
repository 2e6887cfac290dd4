// Package pgcopy implements COPY's options and its text, CSV and binary formats, by PostgreSQL's rules and
// with its error messages. Package csv reads CSV files whose dialect and types are not declared.
package pgcopy

import (
	"cmp"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/format/internal/formaterr"
	"github.com/gsqld/gsqld/format/internal/textscan"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/sql"
)

// Format is a COPY format.
type Format uint8

// The formats.
const (
	Text Format = iota
	CSV
	Binary
	Parquet
	Arrow
)

// IsTextual reports whether the format has lines of text.
func (f Format) IsTextual() bool { return f == Text || f == CSV }

// Direction says which way a COPY moves rows.
type Direction uint8

// The directions.
const (
	In  Direction = iota // COPY FROM
	Out                  // COPY TO
)

// Option is an entry of COPY's option list, as written.
type Option = sql.Option

// Options are COPY's options, checked and with defaults filled in.
type Options struct {
	Format Format
	// Reservation, if not nil, is charged for the buffers of a Parquet or Arrow writer. The caller releases it.
	Reservation *buffer.Reservation

	delimiter, quote, escape            byte
	null                                string
	header, matchHeader                 bool
	encoding                            encoding.Encoding // nil for UTF-8
	forceQuote, forceNotNull, forceNull Option
}

// ParseOptions checks the options of a COPY.
func ParseOptions(direction Direction, written []Option) (Options, error) {
	var o Options
	specified := map[string]string{}
	for _, option := range written {
		if _, repeated := specified[option.Name]; repeated {
			return o, sqlerr.New(sqlerr.SyntaxError, "conflicting or redundant options").At(option.Pos)
		}
		specified[option.Name] = option.Value
		if err := o.set(option); err != nil {
			return o, sqlerr.From(err).At(option.Pos)
		}
	}
	if err := o.checkApplicable(direction, specified); err != nil {
		return o, err
	}
	if err := o.setCharacters(specified); err != nil {
		return o, err
	}
	return o, o.checkCharacters()
}

func (o *Options) set(option Option) (err error) {
	switch option.Name {
	case "delimiter", "null", "quote", "escape": // their defaults depend on the format
	case "format":
		var known bool
		if o.Format, known = map[string]Format{"text": Text, "csv": CSV, "binary": Binary, "parquet": Parquet, "arrow": Arrow}[option.Value]; !known {
			return formaterr.NewInvalidParameter(`COPY format "%s" not recognized`, option.Value)
		}
	case "header":
		if o.matchHeader = strings.EqualFold(option.Value, "match"); o.matchHeader {
			o.header = true
			return nil
		}
		o.header, err = option.Bool()
	case "freeze": // advice about vacuuming, which there is none of
		_, err = option.Bool()
	case "encoding":
		o.encoding, err = textscan.LookupEncoding(option.Value)
	case "force_quote":
		o.forceQuote, err = option, checkColumns(option, true)
	case "force_not_null":
		o.forceNotNull, err = option, checkColumns(option, false)
	case "force_null":
		o.forceNull, err = option, checkColumns(option, false)
	default:
		return sqlerr.New(sqlerr.SyntaxError, `option "%s" not recognized`, option.Name)
	}
	return err
}

func checkColumns(o Option, allowStar bool) error {
	if len(o.List) > 0 || allowStar && o.Value == "*" {
		return nil
	}
	return formaterr.NewInvalidParameter(`argument to option "%s" must be a list of column names`, o.Name)
}

func (o *Options) checkApplicable(direction Direction, specified map[string]string) error {
	has := func(name string) bool { _, ok := specified[name]; return ok }
	textual, mode := o.Format.IsTextual(), strings.ToUpper(specified["format"])
	for _, name := range []string{"delimiter", "null"} {
		if has(name) && !textual {
			return sqlerr.New(sqlerr.SyntaxError, "cannot specify %s in %s mode", strings.ToUpper(name), mode)
		}
	}
	for _, name := range []string{"quote", "escape", "force_quote", "force_not_null", "force_null"} {
		words := strings.ReplaceAll(name, "_", " ")
		switch {
		case !has(name):
		case o.Format != CSV:
			return newNotSupportedError("COPY %s available only in CSV mode", words)
		case name == "force_quote" && direction == In:
			return newNotSupportedError("COPY %s only available using COPY TO", words)
		case strings.HasSuffix(name, "_null") && direction == Out:
			return newNotSupportedError("COPY %s only available using COPY FROM", words)
		}
	}
	switch {
	case o.header && !textual:
		return newNotSupportedError("cannot specify HEADER in %s mode", mode)
	case o.matchHeader && direction == Out:
		return newNotSupportedError(`cannot use "match" with HEADER in COPY TO`)
	case o.Format == Arrow && direction == In:
		return sqlerr.Unsupported("COPY FROM in Arrow format").WithHint("Use INSERT ... SELECT ... FROM read_arrow(...).")
	case o.encoding != nil && (direction == Out || !textual):
		return sqlerr.Unsupported("an encoding other than UTF8, except to read text or CSV,")
	}
	return nil
}

func (o *Options) setCharacters(specified map[string]string) error {
	character := func(name string, to *byte, fallback byte) error {
		value, ok := specified[name]
		switch {
		case !ok:
			*to = fallback
		case len(value) != 1:
			return newNotSupportedError("COPY %s must be a single one-byte character", name)
		default:
			*to = value[0]
		}
		return nil
	}
	o.delimiter, o.null = '\t', `\N`
	if o.Format == CSV {
		o.delimiter, o.null = ',', ""
	}
	if null, ok := specified["null"]; ok {
		o.null = null
	}
	if err := cmp.Or(character("delimiter", &o.delimiter, o.delimiter), character("quote", &o.quote, '"')); err != nil {
		return err
	}
	return character("escape", &o.escape, o.quote)
}

func (o *Options) checkCharacters() error {
	switch {
	case textscan.IsLineBreak(o.delimiter):
		return formaterr.NewInvalidParameter("COPY delimiter cannot be newline or carriage return")
	case strings.ContainsAny(o.null, "\r\n"):
		return formaterr.NewInvalidParameter("COPY null representation cannot use newline or carriage return")
	case o.Format == Text && strings.IndexByte(`\.abcdefghijklmnopqrstuvwxyz0123456789`, o.delimiter) >= 0:
		return formaterr.NewInvalidParameter(`COPY delimiter cannot be "%c"`, o.delimiter)
	case o.Format == CSV && o.delimiter == o.quote:
		return formaterr.NewInvalidParameter("COPY delimiter and quote must be different")
	case strings.IndexByte(o.null, o.delimiter) >= 0:
		return newNotSupportedError("COPY delimiter must not appear in the NULL specification")
	case o.Format == CSV && strings.IndexByte(o.null, o.quote) >= 0:
		return newNotSupportedError("CSV quote character must not appear in the NULL specification")
	default:
		return nil
	}
}

func newNotSupportedError(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.FeatureNotSupported, format, args...)
}
