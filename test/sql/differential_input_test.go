package sqltest

import (
	"fmt"
	"strings"
	"testing"
)

func TestDifferentialDateTimeInput(t *testing.T) {
	c := newComparison(t)
	c.compareQuery("SET TimeZone = 'America/New_York'")
	const (
		dates = `2024-03-10  2024-02-30  1999-1-8  1/8/99  13/1/2001  2001.02.03  2001.060  2001-366  20010203  010203  8-Jan-2001  Jan-08-01` +
			`  2001-Feb-03  Feb/3/2001  2001-02-03-  2001-02-03--  2001-02  0000-01-01  Jan 8 2001  8 January 01  2001 Sept 8  today  tomorrow  yesterday`
		clocks = `09:15  9:5:7  02:30  12:00:01.5  11:59:60.5  24:00  24:00:01  25:00  10:60  10:  1:2.5  1:2:3:4  0915  091500  091500.25  091500-05  0915-16  T09:15  T091500  allballs`
		zones  = `Z  UTC  SGT  MSK  pdt  +02  -0330  +5:30  +1:2:3  +16  +02.5  - 7  Europe/Paris  europe/./paris  Etc/GMT+3  Japan  Zulu  UTC+3  Mars/Base  xyz`
		others = `am  pm  PM  BC  AD  Mon  Saturday  at  on  T  epoch  Jan  8  13  32  0  2001  060  12345  +  -  ,  .`
	)
	for range 4 * *differentialCases {
		var fields []string
		for _, choices := range []string{dates, clocks, zones, others, c.pick("a  b") + "m"} {
			if c.IntN(6) >= len(fields)+1 {
				fields = append(fields, c.pick(choices))
			}
		}
		if c.IntN(3) == 0 {
			fields = append(fields, c.pick(c.pickOne(dates, clocks, zones, others, others)))
		}
		if c.IntN(2) == 0 {
			c.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
		}
		input := strings.Join(fields, c.pickOne(" ", " ", " ", ", "))
		c.compareQuery(fmt.Sprintf("SELECT %s '%s'", c.pick(`date  time  time  timestamp  timestamptz`), input))
	}
}

func TestDifferentialIntervalInput(t *testing.T) {
	c := newComparison(t)
	for range 2 * *differentialCases {
		input := c.pick("      @ ") + c.concatenate(3, func() string {
			return c.pick(`1  1  2  -3  +4  1.5  -0.25  .5  1-2  -1-13  4:05  -4:05:06.5  1:2.5  4:60  +  2147483648`) +
				c.pickOne("", " ", " ") + c.pick(`    y  mon  w  d  days  h  m  s  sec  ms  us  c  decade  ago  x`) + c.pickOne("", " ", " ", ", ")
		})
		if c.IntN(4) == 0 {
			input = "P" + c.concatenate(4, func() string {
				return c.pick(`1Y  -2M  1.5M  3W  4D  T  T  5H  6.5S  1  0001-02-03  00010203  04:05:06  040506  1e1D`)
			})
		}
		c.compareQuery(fmt.Sprintf("SELECT interval '%s'", input), "0A000")
	}
}

func TestDifferentialZoneAbbreviations(t *testing.T) {
	c := newComparison(t)
	// The last five are within an hour of a transition in Moscow or Santiago.
	const times = `(VALUES ('1975-01-15 12:00'), ('1995-07-15 12:00'), ('2012-07-15 12:00'), ('2024-01-15 12:00'), ('2011-03-26 22:30'),
		('2011-03-27 02:30'), ('2014-10-25 21:30'), ('2014-10-26 01:30'), ('2024-04-07 02:30')) t (s)`
	names := strings.Fields(strings.ReplaceAll(c.getResult(c.postgreSQL, "SELECT abbrev FROM pg_timezone_abbrevs"), `"`, ""))
	if len(names) < 100 {
		t.Fatalf("pg_timezone_abbrevs has only %v", names)
	}
	for _, name := range names {
		c.compareQuery(fmt.Sprintf(`SELECT s, (s || ' %[1]s')::timestamptz, s::timestamp AT TIME ZONE '%[1]s', s::timestamptz AT TIME ZONE '%[1]s',
			date_trunc('day', s::timestamptz, '%[1]s'), make_timestamptz(1995, 7, 1, 0, 0, 0, '%[1]s'), time '10:00 %[1]s' FROM %[2]s`, name, times))
	}
}

func TestDifferentialBase64(t *testing.T) {
	c := newComparison(t)
	for range *differentialCases {
		input := c.concatenate(5, func() string { return c.pick("eA==  eHk=  eHl6  eHl6  eA=z  ====  e  Q/  =  ==  \n  \t  -") })
		c.compareQuery(fmt.Sprintf("SELECT decode('%s', 'base64')", input))
	}
}

func TestDifferentialScientificFormat(t *testing.T) {
	c := newComparison(t)
	for range *differentialCases {
		number := c.pick("  -") + c.pick(`0  1  9.5  9.996  99.96  999999  0.09996  0.000012345  12345.678  2.5  1.25  9223372036854775807`)
		c.compareQuery(fmt.Sprintf("SELECT to_char((%s)::%s, '%s')", number, c.pick(`numeric  numeric  int4  int8  float4  float8`),
			c.pick(`9EEEE  9.9EEEE  9.99EEEE  99.999eeee  0.00000000000000000000EEEE  9D99EEEE  EEEE  9.EEEE`)))
	}
}
