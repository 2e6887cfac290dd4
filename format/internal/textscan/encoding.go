package textscan

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/format/internal/formaterr"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// encodingAliases maps the names that COPY documents, and other common ones, to IANA names. Its keys are
// normalized as in LookupEncoding.
var encodingAliases = map[string]string{
	"utf8": "UTF-8", "unicode": "UTF-8", "utf16": "UTF-16LE", "utf16le": "UTF-16LE", "utf16be": "UTF-16BE",
	"iso88591": "ISO-8859-1", "iso88592": "ISO-8859-2", "iso885915": "ISO-8859-15", "latin9": "ISO-8859-15",
	"latin1": "ISO-8859-1", "latin2": "ISO-8859-2", "macroman": "macintosh",
	"win1250": "windows-1250", "win1251": "windows-1251", "win1252": "windows-1252",
	"win932": "Shift_JIS", "ascii": "US-ASCII", // htmlindex would take ascii for windows-1252.
}

// LookupEncoding resolves an alias, an IANA name or a WHATWG label. It returns nil for UTF-8, which needs no
// conversion.
func LookupEncoding(name string) (encoding.Encoding, error) {
	normalized := strings.NewReplacer("-", "", "_", "", "windows", "win", "cp", "win").Replace(strings.ToLower(name))
	found, _ := ianaindex.IANA.Encoding(cmp.Or(encodingAliases[normalized], name))
	if found == nil { // The name is unregistered or has no decoder, but that of a superset may serve.
		found, _ = htmlindex.Get(name)
	}
	switch found {
	case nil, encoding.Replacement, charmap.XUserDefined: // WHATWG's placeholders decode no text.
		return nil, sqlerr.Unsupported(`encoding "%s"`, name).
			WithHint("Check that this is an IANA name, such as windows-1250 or Shift_JIS. If it is, convert the file to UTF-8, as with iconv.")
	case unicode.UTF8:
		return nil, nil
	default:
		return found, nil
	}
}

// newStrictDecoder makes decoder emit NUL instead of U+FFFD for an undecodable sequence, so that the
// record fails CheckDecoded with its line number.
func newStrictDecoder(decoder transform.Transformer) transform.Transformer {
	return transform.Chain(decoder, runes.Map(func(r rune) rune {
		if r == utf8.RuneError {
			return 0
		}
		return r
	}))
}

// DecodeToUTF8 decodes a stream by its byte order mark, or else by from. If from is nil, it returns in.
func DecodeToUTF8(in io.Reader, from encoding.Encoding) io.Reader {
	if from == nil {
		return in
	}
	return transform.NewReader(in, newStrictDecoder(unicode.BOMOverride(from.NewDecoder())))
}

// openText returns the decompressed file as UTF-8. A byte order mark overrides the declared encoding,
// which is nil for UTF-8.
func openText(f *files.File, declared encoding.Encoding) (*bufio.Reader, error) {
	raw, err := files.OpenDecompressed(f)
	if err != nil {
		return nil, err
	}
	if files.HasPrefix(raw, "PK\x03\x04") || files.HasPrefix(raw, "\xd0\xcf\x11\xe0") || files.HasPrefix(raw, "PAR1\x15") {
		return nil, formaterr.NewBadFormat(`"%s" is a workbook, an archive or a Parquet file, not text`, f.Path).
			WithHint("Save a workbook as CSV, and read Parquet with read_parquet.")
	}
	// UTF-8 skips the decoder, which would copy it and reject a literal U+FFFD.
	if declared == nil && (files.HasPrefix(raw, "\xff\xfe") || files.HasPrefix(raw, "\xfe\xff")) {
		declared = unicode.UTF8
	}
	const byteOrderMark = "\uFEFF"
	text := bufio.NewReaderSize(DecodeToUTF8(raw, declared), FirstReadBytes)
	for err == nil && files.HasPrefix(text, byteOrderMark) {
		_, err = text.Discard(len(byteOrderMark))
	}
	return text, err
}

// CheckDecoded fails if text, which was decoded from the encoding declared or nil for UTF-8, had invalid bytes.
func CheckDecoded(text string, declared encoding.Encoding) error {
	err := pgcodec.CheckEncoding(text)
	if err == nil || declared == nil {
		return err
	}
	name, _ := ianaindex.MIME.Name(declared)
	return sqlerr.New(sqlerr.From(err).Code, `invalid byte sequence for encoding "%s"`, name).
		WithHint("The data has another encoding, or is corrupt.")
}

// CheckEncoding is CheckDecoded for the read_ functions. Its hint names their encoding option.
func CheckEncoding(text string, declared encoding.Encoding) error {
	err := CheckDecoded(text, declared)
	if err != nil && declared == nil {
		return sqlerr.From(err).WithHint("Save the file as UTF-8, or pass the IANA name of its encoding, as in encoding => 'windows-1252'.")
	}
	return err
}

// OpenLines returns a reader of the lines of f; see openText.
func OpenLines(f *files.File, declared encoding.Encoding) (*Reader, error) {
	text, err := openText(f, declared)
	return &Reader{in: text, source: fmt.Sprintf(`file "%s"`, f.Path), FindBoundary: FindLineBoundary, Reservation: f.Reservation}, err
}
