package pgcopy

import (
	"cmp"
	"strings"

	"github.com/gsqld/gsqld/format/internal/formaterr"
	"github.com/gsqld/gsqld/format/internal/textscan"
)

// rowScanner finds the rows of COPY's text and CSV formats.
type rowScanner struct {
	csv           bool
	quote, escape byte
	special       *textscan.ByteFinder
	// newline is the ending of the first line, which all others must share.
	newline string
}

func newRowScanner(o *Options) *rowScanner {
	c := &rowScanner{csv: o.Format == CSV, quote: o.quote, escape: o.escape, special: textscan.NewByteFinder('\r', '\n', '\\')}
	if c.csv {
		c.special = textscan.NewByteFinder('\r', '\n', o.quote, o.escape)
	}
	return c
}

// lookaheadBytes is the most bytes needed to classify a special byte: those of `\.` and CRLF.
const lookaheadBytes = 4

func (c *rowScanner) findBoundary(data string, atEOF bool) (textscan.Boundary, error) {
	if c.csv && strings.HasPrefix(data, `\.`) {
		if len(data) < lookaheadBytes && !atEOF {
			return textscan.Boundary{}, nil
		}
		if ending := textscan.GetLineEnding(data[2:]); ending != "" && (c.newline != "\r\n" || ending == c.newline) {
			return c.parseEndMarker(data, 0)
		}
	}
	quoted, lineBreakCount := false, 0
	for i := c.special.FindNext(data, 0); i < len(data); i = c.special.FindNext(data, i+1) {
		switch b := data[i]; {
		case len(data)-i < lookaheadBytes && !atEOF:
			return textscan.Boundary{}, nil
		case textscan.IsLineBreak(b) && !quoted:
			size, err := c.measureLineEnding(data[i:])
			return textscan.Boundary{Text: data[:i], Size: i + size, InnerLineBreaks: lineBreakCount}, err
		case textscan.IsLineBreak(b):
			if (b == '\n') == (c.newline == "\n") {
				lineBreakCount++
			}
		case !c.csv && strings.HasPrefix(data[i:], `\.`):
			return c.parseEndMarker(data, i)
		case !c.csv, quoted && textscan.IsEscape(data, i, c.quote, c.escape):
			i++
		case b == c.quote:
			quoted = !quoted
		}
	}
	if !atEOF {
		return textscan.Boundary{}, nil
	}
	return textscan.Boundary{Text: data, Size: len(data), InnerLineBreaks: lineBreakCount}, nil
}

// measureLineEnding returns the size of the line ending that rest starts with.
func (c *rowScanner) measureLineEnding(rest string) (int, error) {
	if c.newline == "" {
		c.newline = strings.Clone(textscan.GetLineEnding(rest))
	}
	if strings.HasPrefix(rest, c.newline) {
		return len(c.newline), nil
	}
	name, spelling := "newline", `\n`
	if rest[0] == '\r' {
		name, spelling = "carriage return", `\r`
	}
	if c.csv {
		return 0, formaterr.NewBadFormat("unquoted %s found in data", name).WithHint("Use quoted CSV field to represent %s.", name)
	}
	return 0, formaterr.NewBadFormat("literal %s found in data", name).WithHint(`Use "%s" to represent %s.`, spelling, name)
}

// parseEndMarker handles the `\.` at data[at:]. After other text it ends only that line.
func (c *rowScanner) parseEndMarker(data string, index int) (textscan.Boundary, error) {
	switch ending := textscan.GetLineEnding(data[index+2:]); {
	case ending == "":
		return textscan.Boundary{}, formaterr.NewBadFormat("end-of-copy marker corrupt")
	case !strings.HasPrefix(ending, c.newline):
		return textscan.Boundary{}, formaterr.NewBadFormat("end-of-copy marker does not match previous newline style")
	default:
		return textscan.Boundary{Text: data[:index], Size: index + 2 + len(cmp.Or(c.newline, ending)), EndsData: index == 0}, nil
	}
}
