package csv

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/format/internal/formaterr"
	"github.com/gsqld/gsqld/format/internal/infer"
	"github.com/gsqld/gsqld/format/internal/textscan"
)

// options are read_csv's named arguments. An omitted one is zero until it is inferred.
type options struct {
	dialect
	header, hasHeaderOption bool
	skipLineCount           int
	hasSkipOption           bool
	footerRowCount          int
	hasFooterOption         bool
	dateOrder               infer.DateOrder
	keepEmpty               bool
	allText                 bool
	decimalSeparator        byte
}

func parseOptions(args []catalog.Argument) (options, error) {
	o := options{dialect: dialect{quote: '"'}}
	for _, arg := range args {
		if err := o.set(namedOption{Name: arg.Name, Value: string(pgcodec.AppendText(nil, arg.Value, time.UTC))}); err != nil {
			return o, err
		}
	}
	if o.escape = cmp.Or(o.escape, o.quote); o.delimiter != 0 && o.delimiter == o.quote {
		return o, formaterr.NewInvalidParameter("the delimiter and the quote must be different, but both are %q", o.quote)
	}
	return o, nil
}

// namedOption is an argument of read_csv, as text.
type namedOption struct{ Name, Value string }

func (o *options) set(option namedOption) (err error) {
	switch option.Name {
	case "header":
		o.hasHeaderOption = true
		o.header, err = option.parseBool()
	case "keep_empty_rows":
		o.keepEmpty, err = option.parseBool()
	case "all_varchar":
		o.allText, err = option.parseBool()
	case "delim", "delimiter", "sep":
		o.delimiter, err = option.parseCharacter()
	case "quote":
		if o.quote = 0; option.Value != "" {
			o.quote, err = option.parseCharacter()
		}
	case "escape":
		o.escape, err = option.parseCharacter()
	case "nullstr", "null":
		o.null = option.Value
	case "encoding":
		o.encoding, err = textscan.LookupEncoding(option.Value)
	case "skip":
		o.hasSkipOption = true
		o.skipLineCount, err = option.parseCount()
	case "skip_footer":
		o.hasFooterOption = true
		o.footerRowCount, err = option.parseCount()
	case "date_order":
		if o.dateOrder = map[string]infer.DateOrder{"dmy": infer.DayFirst, "mdy": infer.MonthFirst}[strings.ToLower(option.Value)]; o.dateOrder == infer.UnknownOrder {
			return formaterr.NewInvalidParameter(`date_order must be 'dmy' or 'mdy', not "%s"`, option.Value)
		}
	case "decimal_separator":
		if option.Value != "." && option.Value != "," {
			return formaterr.NewInvalidParameter(`decimal_separator must be '.' or ',', not "%s"`, option.Value)
		}
		o.decimalSeparator = option.Value[0]
	default:
		return formaterr.NewUnknownOption("read_csv", option.Name).
			WithHint("Its options are header, delim, quote, escape, nullstr, skip, skip_footer, encoding, " +
				"decimal_separator, date_order, keep_empty_rows and all_varchar.")
	}
	return err
}

// parseBool reads a boolean as SQL spells it, which is in more ways than COPY's options allow.
func (o namedOption) parseBool() (bool, error) {
	value, err := pgcodec.Parse(column.Bool.Type(), o.Value, nil)
	return value.Int != 0, err
}

func (o namedOption) parseCount() (int, error) {
	n, err := strconv.Atoi(o.Value)
	if err != nil || n < 0 {
		return 0, formaterr.NewInvalidParameter(`%s must be a number of lines, not "%s"`, o.Name, o.Value)
	}
	return n, nil
}

func (o namedOption) parseCharacter() (byte, error) {
	value := strings.ReplaceAll(o.Value, `\t`, "\t")
	if len(value) != 1 || textscan.IsLineBreak(value[0]) {
		return 0, formaterr.NewInvalidParameter(`%s must be a single one-byte character, not "%s"`, o.Name, o.Value)
	}
	return value[0], nil
}
