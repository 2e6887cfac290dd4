package pgcodec

import (
	"strings"
	"testing"
	"time"

	"github.com/gsqld/gsqld/column"
)

func TestArraysOrderByTheirBytes(t *testing.T) {
	for k, ascending := range map[column.TypeID]string{
		column.Int2:     `{}|{-32768}|{-1}|{-1,0}|[0:0]={0}|{0}|[2:2]={0}|{0,-5}|{0,NULL}|{256}|{NULL}|{NULL,1}`,
		column.Int8:     `{-9223372036854775808}|{0}|{9223372036854775807}`,
		column.OID:      `{0}|{2147483648}|{4294967295}`,
		column.Bool:     `{f,t}|{t}|{t,f}`,
		column.Float4:   `{-Infinity}|{-1.5}|{-1e-45}|{0}|{2}|{Infinity}|{NaN}|{NULL}`,
		column.Float8:   `{-Infinity}|{-2}|{-1}|{0}|{5e-324}|{Infinity}|{NaN}`,
		column.Numeric:  `{-100000000000000000000}|{-0.5}|{0}|{0.5}|{100000000000000000000}`,
		column.Text:     `{""}|{"",""}|{"",a}|{"NULL"}|{a}|{a,z}|{"a b"}|{"a\"\\"}|{ab}|{é}|{NULL}`,
		column.Bytea:    `{"\\x"}|{"\\x","\\xff"}|{"\\x00"}|{"\\x0000"}|{"\\x01"}|{"\\x010102"}|{"\\x02"}`,
		column.Interval: `{"-1 years"}|{"1 mon -31 days"}|{00:00:01}|{"29 days"}|{"1 mon"}|{721:00:00}`,
		column.Time:     `{00:00:00}|{12:00:00.5}|{24:00:00}`,
		column.Date:     `{"0001-01-01 BC"}|{1969-12-31}|{1970-01-01}`,
		column.UUID:     `{0a000000-0000-0000-0000-000000000000}|{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}`,
	} {
		var previous *column.Value
		for text := range strings.SplitSeq(ascending, "|") {
			v, err := Parse(k.Array().Type(), text, time.UTC)
			if got := formatResult(v, err); got != text {
				t.Fatalf("%s: %s is shown as %s", k, text, got)
			}
			if back, err := ParseBinary(v.Type, AppendBinary(nil, v)); err != nil || back != v {
				t.Errorf("%s: %s comes back from binary as %s", k, text, formatResult(back, err))
			}
			if previous != nil && column.Compare(*previous, v) >= 0 {
				t.Errorf("%s: %s does not follow %s", k, text, formatResult(*previous, nil))
			}
			previous = &v
		}
	}
}

// FuzzArrayInput checks that whatever is read as an array is shown in a way that reads the same.
func FuzzArrayInput(f *testing.F) {
	for _, seed := range []string{`{ a b , "c\"" ,\ d\ ,null, \null}`, `[-1:0] = {1,2}`, `{{1}}`, `{a,}`, `{"a"b}`, `[1`, "{\x01}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		fromText, textErr := Parse(column.Text.Array().Type(), input, nil)
		if again, err := Parse(fromText.Type, formatResult(fromText, textErr), nil); textErr == nil && (err != nil || again != fromText) {
			t.Errorf("%q is shown as %s, which reads as %s", input, formatResult(fromText, nil), formatResult(again, err))
		}
		if v, err := ParseBinaryLiteral(column.Numeric.Array(), []byte(input)); err == nil && len(v.Elements()) != v.Cardinality() {
			t.Errorf("%q has %d elements but counts %d", input, len(v.Elements()), v.Cardinality())
		}
	})
}
