package csv_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/format/internal/formaterr"
	"github.com/gsqld/gsqld/format/internal/formattest"
	"github.com/gsqld/gsqld/format/internal/textscan"
	"github.com/gsqld/gsqld/format/pgcopy"
	"github.com/gsqld/gsqld/format/schema"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

func TestEquivalentDialectsReadAlike(t *testing.T) {
	const (
		plain = "name,price,day\nZoë,1.5,2024-01-31\n\"a,b\",,2024-02-01\n"
		want  = "name:text price:numeric day:date Zoë|1.5|2024-01-31;a,b|~|2024-02-01;"
	)
	utf16 := func(order unicode.Endianness) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(plain)
		return encoded
	}
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	if _, err := zipper.Write([]byte(plain)); err != nil || zipper.Close() != nil {
		t.Fatal("could not compress", err)
	}
	for name, content := range map[string]string{
		"plain":          plain,
		"marked":         "\uFEFF" + plain,
		"CRLF":           strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":             strings.ReplaceAll(plain, "\n", "\r"),
		"blank lines":    "\n" + strings.ReplaceAll(plain, "\n", "\n \n"),
		"UTF-16":         utf16(unicode.LittleEndian),
		"UTF-16BE":       utf16(unicode.BigEndian),
		"gzip":           zipped.String(),
		"Excel's sep":    "sep=,\n" + plain,
		"decimal comma":  "name;price;day\nZoë;1,5;2024-01-31\na,b;;2024-02-01",
		"tabs":           "name\tprice\tday\nZoë\t1.5\t2024/01/31\na,b\t\t2024/02/01",
		"day first":      "name,price,day\nZoë,1.5,31.01.2024\n\"a,b\",,1.2.2024",
		"month first":    "name,price,day\nZoë,1.5,1/31/2024\n\"a,b\",,02/01/2024",
		"empty rows":     ",,\n" + strings.ReplaceAll(plain, "\n", "\n,,\n"),
		"title":          "Prices\n\n" + plain,
		"last delimiter": strings.ReplaceAll(plain, "\n", ",\n"),
		"padded":         "name, price, day\n\"Zoë\", 1.5, 2024-01-31\n \"a,b\" , \"\", \"2024-02-01\"",
	} {
		if actual := formattest.CallFunction(t, formattest.FindFunction(t, "read_csv", formattest.NewImportDir(t, content)), ""); actual != want {
			t.Errorf("%s: got %s", name, actual)
		}
	}
}

type readerCase struct{ options, content, expected string }

func checkReader(t *testing.T, function string, cases []readerCase) {
	t.Helper()
	for _, c := range cases {
		if actual := formattest.CallFunction(t, formattest.FindFunction(t, function, formattest.NewImportDir(t, c.content)), c.options); actual != c.expected {
			t.Errorf("%.200q with (%s): got %q, expected %q", c.content, c.options, actual, c.expected)
		}
	}
}

func TestReadCSV(t *testing.T) {
	checkReader(t, "read_csv", []readerCase{
		{"", "zip,phone\n01234,+15550100\n98765,+15550101\n", "zip:text phone:text 01234|+15550100;98765|+15550101;"},
		{"", "a,b,c\n9223372036854775808,1e3,TRUE\n1,NaN,false\n", "a:numeric b:float8 c:bool 9223372036854775808|1000|t;1|NaN|f;"},
		{"", "a,b\n0.30000000000000004,0.1234567890123456789\n", "a:float8 b:numeric 0.30000000000000004|0.1234567890123456789;"},
		{"", "a,b\n2024-01-01,2024-01-01T01:00:00+01:00\n2024-01-01 12:30,\n", "a:timestamp b:timestamptz 2024-01-01 00:00:00|2024-01-01 00:00:00+00;2024-01-01 12:30:00|~;"},
		{"", "a,b\n01/02/2024,2024-02-30\n", `22P04 file "f"`},
		{"", "b\n2024-02-30\n", "b:text 2024-02-30;"},
		{"", "a;b\n1,234;x\n", `22P04 file "f"`},
		{"", "a;b\n1.234;1,5\n", "a:int8 b:numeric 1234|1.5;"},
		{"", "a;b\n12.000;1.234,5\n", "a:int8 b:numeric 12000|1234.5;"},
		{"", "a;b\n1.234;1.5\n", "a:numeric b:numeric 1.234|1.5;"},
		{"date_order=dmy", "a,b\n01/02/2024 10:30,1/31/2024\n", "a:timestamp b:text 2024-02-01 10:30:00|1/31/2024;"},
		{"", "a\n31/01/2024\n01/31/2024\n", "a:text 31/01/2024;01/31/2024;"},
		{"", "Who,,Sum\na,b,c\nx,y,1\n", `22P04 file "f", line 1`},
		{"skip=1", "Who,,Sum\na,b,c\nx,y,1\n", "a:text b:text c:int8 x|y|1;"},
		{"skip=0", "Who,,Sum\na,b,c\nx,y,1\n", "Who:text column2:text Sum:text a|b|c;x|y|1;"},
		{"skip_footer=2", "a,b\n7,1\nTotal,1\n\nA note.\n", "a:int8 b:int8 7|1;"},
		{"decimal_separator=,", "a;b\n1,234;x\n", "a:numeric b:text 1.234|x;"},
		{"", "a,b\n5\" disk,1\n3\" disk,2\n", "a:text b:int8 5\" disk|1;3\" disk|2;"},
		{"", "a\n\\.\n\nx\n", `a:text \.;~;x;`},
		{"", "1,x\n2,y\n", "column1:int8 column2:text 1|x;2|y;"},
		{"", "a,,a\n", "a:text column2:text a_2:text "},
		{"", "id,2020,2021\n1,2,3\n", "id:int8 2020:int8 2021:int8 1|2|3;"},
		{"", "name,2020,2021\nx,2,3\n", `22P04 file "f", line 1: "name,2020,2021"`},
		{"header=true nullstr=NA", "1,2\nNA,3\n4,5\n", "1:int8 2:int8 ~|3;4|5;"},
		{"all_varchar=true", "a\n1.0\n", "a:text 1.0;"},
		{"", "Report,,\n\na,b,c\n1,2,3\n", "a:int8 b:int8 c:int8 1|2|3;"},
		{"", "Report,,\n\na,b,c\nx,y,z\n", `22P04 file "f", line 1`},
		{"", "a\n31 Jan 2024\n\"February 1, 2024\"\n", "a:date 2024-01-31;2024-02-01;"},
		{"skip=2", "Report,,\n\na,b,c\n1,2,3\n", "a:int8 b:int8 c:int8 1|2|3;"},
		{"", "a,b\n\"x\ny\",1\n2\n", `22P04 file "f", line 4: "2"`},
		{"", "a,b\n1,\"x\n2,y\n", `22P04 file "f", line 2`},
		{"", "a,b\n1,\xcf\xf0\xe8\xe2\n", "22021 file \"f\", line 2: \"1,\uFFFD\""},
		{"encoding=win1251", "a,b\n1,\xcf\xf0\xe8\xe2\n", "a:int8 b:text 1|Прив;"},
		{"keep_empty_rows=true", "a,b\n1,2\n,\n", "a:int8 b:int8 1|2;~|~;"},
		{"", "a, b\n1, x\n2, \" y\"\n3, \n", "a:int8 b:text 1|x;2| y;3|~;"},
		{"", "a;b;c\n-1.234.567,5;1 234,5;555 123\n2;3,25;1.234.567\n", "a:numeric b:numeric c:text -1234567.5|1234.50|555 123;2.0|3.25|1.234.567;"},
		{"", "a\tb\tc\n1,234.5\t1,23.5\t1,234\n", "a:numeric b:text c:int8 1234.5|1,23.5|1234;"},
		{"", "", "22P04"},
		{"colour=red", "a\n", "42883"},
		{"", "at\n9999-12-31 23:59:59.9999999\n", "at:timestamp 9999-12-31 23:59:59.999999;"},
		{"", "a\n" + strings.Repeat(",", 3*formaterr.MaxColumns) + "x\n", `54011 file "f", line 2: "` + sqlerr.Excerpt(strings.Repeat(",", formaterr.MaxColumns)) + `"`},
	})
}

func TestEncodings(t *testing.T) {
	const utf16LE = "a\x00\n\x00\x1b\x01"
	checkReader(t, "read_csv", []readerCase{
		{"", "a\nx\nP\xf8erov\n", "22021 file \"f\", line 3: \"P\uFFFDerov\""},
		{"encoding=windows-1250", "a\nP\xf8erov\n", "a:text Přerov;"},
		{"encoding=WIN1250", "a\nP\xf8erov\n", "a:text Přerov;"},
		{"encoding=Shift_JIS", "a\n\x95\x5c\n", "a:text 表;"},
		{"encoding=cp437", "a\n\x82\n", "a:text é;"},
		{"encoding=MACROMAN", "a\n\x8e\n", "a:text é;"},
		{"encoding=LATIN9", "a\n\xa4\n", "a:text €;"},
		{"encoding=UTF16", utf16LE, "a:text ě;"},
		{"encoding=UTF16BE", "\xff\xfe" + utf16LE, "a:text ě;"},
		{"encoding=LATIN1", "\uFEFFa\né\n", "a:text é;"},
		{"", "\uFEFFa\n\uFFFD\n", "a:text \uFFFD;"},
		{"", utf16LE, "22021 file \"f\", line 1: \"a\uFFFD\""},
		{"", "\xff\xfea\x00\n\x00\x00\xd8x\x00", "22021 file \"f\", line 2: \"\uFFFDx\""},
		{"encoding=windows-1252", "a\n\x81\n", "22021 file \"f\", line 2: \"\uFFFD\""},
		{"encoding=GB2312", "a\n\xd6\xd0\n", "a:text 中;"},
		{"encoding=Windows-31J", "a\n\x87\x40\n", "a:text ①;"},
		{"encoding=cp932", "a\n\x87\x40\n", "a:text ①;"},
		{"encoding=KS_C_5601-1987", "a\n\xc7\xd1\n", "a:text 한;"},
		{"encoding=TIS-620", "a\n\xa1\n", "a:text ก;"},
		{"encoding=Big5-HKSCS", "a\n\xa4\xa4\n", "a:text 中;"},
		{"encoding=ascii", "a\nx\n", "a:text x;"},
		{"encoding=ascii", "a\n\xe9\n", "22021 file \"f\", line 2: \"\uFFFD\""},
		{"encoding=ISO-2022-KR", "a\n", "0A000"},
		{"encoding=UTF-7", "a\n", "0A000"},
		{"encoding=unknown", "a\n", "0A000"},
	})
	checkReader(t, "read_json", []readerCase{{"encoding=ISO-8859-2", "{\"a\": \"\xf8\"}", "a:text ř;"}, {"delim=;", "{}", "42883"}})
}

func TestThousandsSeparators(t *testing.T) {
	checkReader(t, "read_csv", []readerCase{
		{"", "a;b\n1.200;x\n1.234,50;y\n1.000.000;z\n", "a:numeric b:text 1200.00|x;1234.50|y;1000000.00|z;"},
		{"", "a,b\n1.200,\"1.234,50\"\n", "a:int8 b:numeric 1200|1234.50;"},
		{"", "a,b\n\"1,200\",x\n\"1,234.50\",y\n", "a:numeric b:text 1200.00|x;1234.50|y;"},
		{"", "a,b\n\"1,234,567\",x\n\"12,000\",y\n", "a:int8 b:text 1234567|x;12000|y;"},
		{"", "a;b\n1\u202f200;1'234.50\n-950;2’000\n", "a:int8 b:numeric 1200|1234.50;-950|2000.00;"},
		{"", "a;b\n\u22123;\u22121.5\n", "a:int8 b:numeric -3|-1.5;"},
		{"", "a;b\n1,5E-03;1.5\n", "a:float8 b:numeric 0.0015|1.5;"},
		{"decimal_separator=.", "a,b\n\"1,200\",x\n", "a:int8 b:text 1200|x;"},
		{"", "a,b\n\"1,200\",1.200\n", "a:text b:numeric 1,200|1.200;"},
		{"", "a\tb\n1,5\t1.200\n", `22P04 file "f"`},
		{"", "a;b;c\n10.100.200.250;555 123 456;1,5\n", "a:text b:text c:numeric 10.100.200.250|555 123 456|1.5;"},
	})
}

func TestInferredTypeKeepsEveryDigit(t *testing.T) {
	for values, expected := range map[string]string{
		"9007199254740993 1e3":          "a:numeric 9007199254740993;1000;",
		"1234567890123456 1.5e-3":       "a:numeric 1234567890123456.0000;0.0015;",
		"9007199254740993 NaN":          "a:text 9007199254740993;NaN;",
		"9007199254740993 1e300":        "a:text 9007199254740993;1e300;",
		"12 1e3":                        "a:float8 12;1000;",
		"9876543.1234567891":            "a:numeric 9876543.1234567891;",
		"0.10000000000000001 1e999":     "a:text 0.10000000000000001;1e999;",
		"1.000000000000000056e-01":      "a:float8 0.1;",
		"1234567890123456789012345 1.5": "a:numeric 1234567890123456789012345.0;1.5;",
	} {
		var jsonLines strings.Builder
		for value := range strings.FieldsSeq(values) {
			jsonLines.WriteString(`{"a": ` + value + "}\n")
		}
		checkReader(t, "read_json", []readerCase{{"", jsonLines.String(), expected}})
		checkReader(t, "read_csv", []readerCase{{"", "a\n" + strings.ReplaceAll(values, " ", "\n"), expected}})
	}
}

func TestTotalRow(t *testing.T) {
	for rows, isTotal := range map[string]bool{
		"Nord;10 Süd;25 Summe;35":                                         true,
		"rent;100 food;50 Σ;150":                                          true,
		"rent;100;5 food;50;7 fuel;25;9 Total;175;7":                      true,
		"N;100;0.2;0.1 S;50;0.3;0.2 W;25;0.4;0.3 Total;175;0.26;0.15":     true,
		"pen;3;0.33 ink;3;0.33 pad;3;0.33 Total;9;1.00":                   true,
		"pen;3 ink;12 Subtotal;15 pad;9 bag;1 Subtotal;10 Total;25":       true,
		"rent;33 food;33 fuel;33 Total;100":                               true,
		"2024;rent;100 2024;food;50 2024;fuel;25 2024;Total;175":          true,
		"0;rent;100 1;food;50 2;fuel;25 3;Total;175":                      true,
		"sale;120 refund;-45 fee;-3 Total;72":                             true,
		"rent;100 ;100":                                                   true,
		"a;10 b;20 ;30":                                                   true,
		"Alice;10 Bob;20 Carol;30":                                        false,
		"apple;5 pear;3 plum;8":                                           false,
		"1;Alice;1 2;Bob;0 3;Carol;1":                                     false,
		"1;Alice;25 2;Bob;30 3;Carol;55":                                  false,
		"Ann;25 Bob;30 Eve;56":                                            false,
		"Ann;0 Bob;2 Cid;0 Dan;2":                                         false,
		"Q1;25 Q2;30 Q3;55":                                               false,
		"Ann;1e308 Bob;1e308 Eve;1e999":                                   false,
		"Ann;1 " + strings.Repeat("Bob;0 ", 1000) + "Eve;1":               false,
		strings.Repeat("Ann;5 Bob;-5 ", 500) + "Cid;4 Dan;3 Eve;6":        false,
		"x;1;1,50 y;2;2,75 Celkem;3;4,25":                                 true,
		"x;1.200 y;950,5 合計;2.150,5":                                      true,
		"1;4 2;4 3;5 ;13":                                                 true,
		"2024-01-01;7 Razem;7":                                            true,
		"x;33.33 y;33.33 z;33.33 Total;100.00":                            true,
		"5;17 8;4 2;9 15;30":                                              true,
		strings.Repeat("x;0.1 ", 3*textscan.TaskRecords) + "Summa;2457.6": true,
		"1 2 3":                          false,
		"10 25 35":                       false,
		"1;10 2;20 3;30":                 false,
		"Ann;1;0.5 Bob;2;1.0 Carl;3;1.5": false,
		"a;10 b;20 c;30":                 false,
		"1;x 2;y 3;":                     false,
		"Shell;5 Esso;9 Total;4":         false,
		"Ann;7 Bob;7":                    false,
		"Ann;0 Bob;0 Carl;0":             false,
		"Ann;2024-01-01;5 Bob;2024-01-02;7 Eve;2024-01-03;12": false,
	} {
		lines := strings.Fields(rows)
		dir := formattest.NewImportDir(t, strings.Join(lines, "\n"))
		actual := formattest.CallFunction(t, formattest.FindFunction(t, "read_csv", dir), "header=false")
		if isTotal && actual != fmt.Sprintf(`22P04 file "f", line %d: "%s"`, len(lines), lines[len(lines)-1]) ||
			!isTotal && strings.Count(actual, ";") != len(lines) {
			t.Errorf("%.80s: got %.200s", rows, actual)
		}
		if kept := formattest.CallFunction(t, formattest.FindFunction(t, "read_csv", dir), "header=false skip_footer=0"); strings.Count(kept, ";") != len(lines) {
			t.Errorf("%.80s with skip_footer=0: got %.200s", rows, kept)
		}
	}
}

func TestTotalRowBeforeNotes(t *testing.T) {
	const content = "item,amount\nrent,100\nfood,52\nTotal,152\n\nSource: ACME,\n"
	checkReader(t, "read_csv", []readerCase{
		{"", content, `22P04 file "f", line 4: "Total,152"`},
		{"skip_footer=2", content, "item:text amount:int8 rent|100;food|52;"},
	})
}

func TestTextAfterClosingQuote(t *testing.T) {
	checkReader(t, "read_csv", []readerCase{
		{"", "id;memo\n1;\"A\" is the factor\n2;\"A\" or \"B\"\n", `id:int8 memo:text 1|"A" is the factor;2|"A" or "B";`},
		{"", "a,b\n\"x\",\"y;z\"\n", "a:text b:text x|y;z;"},
		{"", "a,b\n1,\"say \\\"hi\\\"\"\n", `22P04 file "f", line 2: "1,"say \"hi\"""`},
		{"", "a,b\n1,\"stray\n2,5\" disk\n", "22P04 file \"f\", line 3: \"1,\"stray\n2,5\" disk\""},
	})
}

func TestLongColumnNames(t *testing.T) {
	for _, length := range []int{63, 1000} {
		prefix := strings.Repeat("q", length)
		first, second := prefix+"a", prefix+"b"
		expected := prefix[:63] + ":int8 " + prefix[:61] + "_2:int8 1|2;"
		checkReader(t, "read_json", []readerCase{{"", `{"` + first + `": 1, "` + second + `": 2}`, expected}})

		dir := formattest.NewImportDir(t, first+","+second+"\n1,2\n")
		if err := formattest.WriteText(dir, "g", second+","+first+"\n20,10\n", nil); err != nil {
			t.Fatal(err)
		}
		if actual := formattest.CallFunction(t, formattest.WithPattern("*", formattest.FindFunction(t, "read_csv", dir)), ""); actual != expected+"10|20;" {
			t.Errorf("CSV: got %s", actual)
		}

		fields := []column.Field{{Name: first, Type: column.Int8.Type()}, {Name: second, Type: column.Int8.Type()}}
		batch := schema.NewEmptyBatch(fields, 1)
		for i, vector := range batch.Columns {
			vector.Append(column.IntValue(column.Int8, int64(i+1)))
		}
		batch.Rows = 1
		checkReader(t, "read_parquet", []readerCase{{"", formattest.EncodeFile(t, pgcopy.Parquet, fields, batch), expected}})
		checkReader(t, "read_arrow", []readerCase{{"", formattest.EncodeFile(t, pgcopy.Arrow, fields, batch), expected}})
	}
}

func TestTheLastRowCanDecideAType(t *testing.T) {
	actual := formattest.CallFunction(t, formattest.FindFunction(t, "read_csv", formattest.NewImportDir(t, "n\n"+strings.Repeat("1\n", 100_000)+"0.25\n")), "")
	if expected := "n:numeric " + strings.Repeat("1.00;", 100_000) + "0.25;"; actual != expected {
		t.Errorf("got %.60s", actual)
	}
}
