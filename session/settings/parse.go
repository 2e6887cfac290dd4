package settings

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/internal/calendar"
	"github.com/gsqld/gsqld/sql"
)

func parseBool(value string) (bool, *validationError) {
	truth, err := pgcodec.ParseLiteral(column.Bool, value, time.UTC)
	if err != nil {
		return false, &validationError{hint: "Available values: on, off."}
	}
	return truth.Int != 0, nil
}

func formatBool(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

// parseMatching returns a parser that accepts any value matching pattern, unchanged.
func parseMatching(pattern, hint string) func(string) (string, *validationError) {
	form := regexp.MustCompile(pattern)
	return func(value string) (string, *validationError) {
		if !form.MatchString(value) {
			return "", &validationError{hint: hint}
		}
		return value, nil
	}
}

// timeUnits is in descending order of length.
var timeUnits = []struct {
	name   string
	length time.Duration
}{
	{"d", 24 * time.Hour}, {"h", time.Hour}, {"min", time.Minute}, {"s", time.Second},
	{"ms", time.Millisecond}, {"", time.Millisecond}, {"us", time.Microsecond},
}

func parseDuration(value string) (time.Duration, *validationError) {
	value = strings.TrimSpace(value)
	digits := strings.TrimRightFunc(value, unicode.IsLetter)
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	for _, unit := range timeUnits {
		millis := math.RoundToEven(number * float64(unit.length) / float64(time.Millisecond))
		if err == nil && unit.name == value[len(digits):] && millis >= 0 && millis <= math.MaxInt32 {
			return time.Duration(millis) * time.Millisecond, nil
		}
	}
	return 0, &validationError{hint: `Give 0 to 2147483647 milliseconds. Valid units are "us", "ms", "s", "min", "h" and "d".`}
}

func parsePositiveDuration(value string) (time.Duration, *validationError) {
	d, invalid := parseDuration(value)
	if invalid == nil && d == 0 {
		invalid = &validationError{hint: "Give at least 1ms."}
	}
	return d, invalid
}

func formatDuration(d time.Duration) string {
	for _, unit := range timeUnits {
		if d > 0 && d%unit.length == 0 {
			return strconv.FormatInt(int64(d/unit.length), 10) + unit.name
		}
	}
	return "0"
}

func parseZone(name string) (*time.Location, *validationError) {
	if quoted, isInterval := strings.CutPrefix(strings.ToLower(name), "interval '"); isInterval {
		months, days, micros, err := calendar.ParseInterval(strings.TrimSuffix(quoted, "'"))
		if err != nil || months != 0 || days != 0 {
			return nil, &validationError{hint: "Give an interval of hours and minutes."}
		}
		// Adding half a second prevents the conversion to hours from truncating a whole second.
		seconds := float64(micros / calendar.Second)
		name = strconv.FormatFloat((seconds+math.Copysign(0.5, seconds))/3600, 'f', -1, 64)
	}
	zone, err := calendar.LoadZone(name)
	if err != nil {
		return nil, &validationError{hint: "Give a name such as UTC or Europe/Paris."}
	}
	return zone, nil
}

// parseApplicationName truncates to 63 bytes and replaces all but printable ASCII, as PostgreSQL does.
func parseApplicationName(value string) (string, *validationError) {
	name := []byte(value[:min(len(value), 63)])
	for i, b := range name {
		if b < ' ' || b > '~' {
			name[i] = '?'
		}
	}
	return string(name), nil
}

// parseEncoding accepts the encodings that need no conversion. It ignores punctuation in the name.
func parseEncoding(value string) (string, *validationError) {
	parts := strings.FieldsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	switch strings.ToLower(strings.Join(parts, "")) {
	case "utf8", "unicode":
		return "UTF8", nil
	case "sqlascii":
		return "SQL_ASCII", nil
	default:
		return "", &validationError{unsupported: true, hint: "Use UTF8."}
	}
}

func parseFloatDigits(value string) (string, *validationError) {
	digits, err := strconv.Atoi(value)
	if err != nil || digits < 1 || digits > 3 {
		return "", &validationError{unsupported: err == nil && digits >= -15 && digits < 1, hint: "Available values: 1, 2, 3."}
	}
	return strconv.Itoa(digits), nil
}

func parseSearchPath(value string) (string, *validationError) {
	if _, ok := sql.SplitNames(value, ','); !ok {
		return "", &validationError{hint: "Give a list of schemas."}
	}
	return value, nil
}
