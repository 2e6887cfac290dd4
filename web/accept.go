package web

import (
	"mime"
	"strconv"
	"strings"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// responseEncoding is a result format that a client can request with the Accept header.
type responseEncoding struct {
	contentType  string
	singleResult bool
	newWriter    func(writerContext) resultWriter
}

// responseEncodings lists the default first. An entry matches only if the Accept header has its media type
// parameters, other than charset.
var responseEncodings = []responseEncoding{
	{"application/json", false, newDocumentWriter},
	{"application/x-ndjson", false, newEventWriter},
	{"text/csv; charset=utf-8", true, newFileWriterFactory(copyFormat("csv", "header"))},
	{"text/csv; charset=utf-8; spreadsheet=true", true, newFileWriterFactory(newSpreadsheetWriter)},
	{"application/vnd.apache.arrow.stream", true, newFileWriterFactory(newArrowStream)},
	{"application/vnd.apache.arrow.file", true, newFileWriterFactory(copyFormat("arrow"))},
	{"application/vnd.apache.parquet", true, newFileWriterFactory(copyFormat("parquet"))},
}

var errNotAcceptable = sqlerr.New(sqlerr.FeatureNotSupported, "the Accept header names no format that is offered").
	WithHint("Accept application/json, application/x-ndjson, text/csv, application/vnd.apache.arrow.stream, " +
		"application/vnd.apache.arrow.file or application/vnd.apache.parquet.")

// negotiateEncoding returns the encoding with the highest q-value in the Accept headers. On a tie, an exact
// media type beats a wildcard, and otherwise the first wins.
func negotiateEncoding(headers []string) (responseEncoding, error) {
	accepted := strings.Join(headers, ",")
	if strings.TrimSpace(accepted) == "" {
		return responseEncodings[0], nil
	}
	var (
		best       responseEncoding
		bestWeight float64
		bestNamed  bool
	)
	for entry := range strings.SplitSeq(accepted, ",") {
		pattern, params, _ := mime.ParseMediaType(entry)
		weight, err := strconv.ParseFloat(params["q"], 64)
		if err != nil {
			weight = 1
		}
		prefix, wildcard := strings.CutSuffix(strings.TrimPrefix(pattern, "*/"), "*")
		for _, o := range responseEncodings {
			mediaType, requiredParams, _ := mime.ParseMediaType(o.contentType)
			matches := mediaType == pattern || wildcard && strings.HasPrefix(mediaType, prefix)
			better := weight > bestWeight || weight == bestWeight && weight > 0 && !wildcard && !bestNamed
			if matches && better && requiredParams["spreadsheet"] == params["spreadsheet"] {
				best, bestWeight, bestNamed = o, weight, !wildcard
			}
		}
	}
	if best.newWriter == nil {
		return best, errNotAcceptable
	}
	return best, nil
}
