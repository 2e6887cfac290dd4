package calendar

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

func mustLoad(t *testing.T, name string) *time.Location {
	t.Helper()
	zone, err := LoadZone(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func textOrSQLState(text []byte, err error) string {
	if err != nil {
		return string(sqlerr.From(err).Code)
	}
	return string(text)
}

// checkGoldenFile calls read with the input on each line of file, and compares the result with the rest of the
// line.
func checkGoldenFile(t *testing.T, file string, read func(input string) []string) {
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if input, expected, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " | "); line[0] != '#' {
			if got := strings.Join(read(input), " | "); got != expected {
				t.Errorf("%q gives %s, expected %s", input, got, expected)
			}
		}
	}
}

func TestTimestamps(t *testing.T) {
	zone := mustLoad(t, "America/New_York")
	checkGoldenFile(t, "testdata/timestamps.txt", func(input string) []string {
		days, dateErr := ParseDate(input)
		local, localErr := ParseTimestamp(input)
		instant, instantErr := ParseTimestampTZ(input, zone)
		return []string{
			textOrSQLState(AppendDate(nil, days), dateErr),
			textOrSQLState(AppendTimestamp(nil, local), localErr),
			textOrSQLState(AppendTimestampTZ(nil, instant, zone), instantErr),
		}
	})
}

func TestIntervals(t *testing.T) {
	checkGoldenFile(t, "testdata/intervals.txt", func(input string) []string {
		months, days, micros, err := ParseInterval(input)
		return []string{textOrSQLState(AppendInterval(nil, months, days, micros), err)}
	})
}

func TestUnsupportedInput(t *testing.T) {
	for _, input := range []string{"infinity", "-Infinity", "today", "now", "J2451187"} {
		if _, err := ParseTimestamp(input); textOrSQLState(nil, err) != string(sqlerr.FeatureNotSupported) {
			t.Errorf("%q gives %v", input, err)
		}
	}
}

func TestCivilAgreesWithPackageTime(t *testing.T) {
	for days := int64(MinDate); days <= MaxDate; days += 1 + max(days, -days)/5000 {
		expected := time.Unix(days*86400, 0).UTC()
		year, month, day := ToCivil(days)
		isoYear, week := ISOWeek(days)
		wantISOYear, wantWeek := expected.ISOWeek()
		if int(year) != expected.Year() || time.Month(month) != expected.Month() || int(day) != expected.Day() ||
			int(isoYear) != wantISOYear || int(week) != wantWeek || Date(year, month, day) != days {
			t.Fatalf("day %d is %d-%d-%d in week %d of %d, expected %v", days, year, month, day, week, isoYear, expected)
		}
	}
}

func TestLoadZone(t *testing.T) {
	for name, expected := range map[string]string{
		"utc": "+00", "asia/kolkata": "+05:30", "US/PACIFIC": "-08", "-7": "-07", "5.5": "+05:30", "UTC+3": "-03", "<+04>-4": "+04",
	} {
		zone := mustLoad(t, name)
		if got := AppendTimestampTZ(nil, 0, zone); !strings.HasSuffix(string(got), expected) || IsUTC(zone) != (expected == "+00") {
			t.Errorf("%s shows %s, expected offset %s", name, got, expected)
		}
	}
	for _, name := range []string{"", "Local", "Mars/Base", "NaN"} {
		if _, err := LoadZone(name); textOrSQLState(nil, err) != string(sqlerr.InvalidParameterValue) {
			t.Errorf("%q gives %v", name, err)
		}
	}
}

// FuzzRoundTrip checks that whatever is read can be written and read again.
func FuzzRoundTrip(f *testing.F) {
	for _, seed := range []string{"2020-01-01T10:11:12.5+05:30", "8 Jan 99 BC 1:2 pm", "20200101T101112-05", "1-2 -3 4:05:06 ago", "P1.5YT-2S"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		if micros, err := ParseTimestampTZ(input, time.UTC); err == nil {
			if again, err := ParseTimestamp(string(AppendTimestamp(nil, micros))); err != nil || again != micros {
				t.Errorf("%q is %d, and then %d, %v", input, micros, again, err)
			}
		}
		if months, days, micros, err := ParseInterval(input); err == nil {
			text := string(AppendInterval(nil, months, days, micros))
			if m, d, u, err := ParseInterval(text); err != nil || m != months || d != days || u != micros {
				t.Errorf("%q is %q, and then %d %d %d, %v", input, text, m, d, u, err)
			}
		}
	})
}
