package csv

import (
	"regexp"

	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/format/internal/textscan"
)

// delimiterLine matches the sep= line that declares a file's delimiter to Excel.
var delimiterLine = regexp.MustCompile(`^"?(?i:sep)=([^"\r\n])"?[\r\n]`)

// openRecords returns the file's records after the skipped lines, and infers the delimiter if need be.
func (o *options) openRecords(f *files.File) (*textscan.Reader, error) {
	r, err := textscan.OpenLines(f, o.encoding)
	if err != nil {
		return nil, err
	}
	if err := r.Fill(); err != nil {
		return nil, err
	}
	skip := o.skipLineCount
	if match := delimiterLine.FindStringSubmatch(r.GetBuffered()); match != nil && len(match[1]) == 1 {
		if skip = max(skip, 1); o.delimiter == 0 {
			o.delimiter = match[1][0]
		}
	}
	if err := r.SkipToLine(skip); err != nil {
		return nil, err
	}
	if !r.AtEOF {
		if err := r.Fill(); err != nil {
			return nil, err
		}
	}
	if o.delimiter == 0 {
		o.delimiter = o.inferDelimiter(r.SampleLines())
	}
	r.FindBoundary = o.newBoundaryFunc()
	return r, nil
}
