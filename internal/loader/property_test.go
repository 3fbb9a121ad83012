package loader_test

import (
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"smsd/internal/loader"
	"smsd/internal/sms"
)

func TestMain(m *testing.M) {
	// Set before the command line is parsed, so that it can give others.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "300"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// drawTable draws a header and rows whose texts are made of awkward pieces, and what they must read as.
func drawTable(t *rapid.T, more ...string) (cells [][]string, want []string) {
	pieces := append([]string{"a", "Hi", "12", "007", ",", ";", "|", "\t", `"`, "\n", " ", "é", "你", "😀", "<", "&", "."}, more...)
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8), func(p []string) string { return strings.TrimSpace(strings.Join(p, "")) })
	cells = [][]string{{"phone", "content", "note"}}
	for i, content := range rapid.SliceOfN(text, 1, 6).Draw(t, "texts") {
		phone := fmt.Sprintf("+1202555010%d", i)
		cells = append(cells, []string{phone, content, text.Draw(t, "note")})
		want = append(want, phone+" "+content)
	}
	return cells, want
}

func TestAnyWayOfSavingReadsTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cells, want := drawTable(t)
		var out strings.Builder
		out.WriteString(rapid.SampledFrom([]string{"", "\n", "Customers, May\n\n"}).Draw(t, "title"))
		w := csv.NewWriter(&out)
		w.Comma = rapid.SampledFrom([]rune(",;\t|")).Draw(t, "delimiter")
		empty := make([]string, rapid.IntRange(0, 2).Draw(t, "empty columns"))
		for i := range cells {
			cells[i] = append(cells[i], empty...)
		}
		if err := w.WriteAll(cells); err != nil {
			t.Fatal(err)
		}
		content := strings.ReplaceAll(out.String(), "\n", rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "line end"))
		switch rapid.IntRange(0, 2).Draw(t, "encoding") {
		case 1:
			content = "\uFEFF" + content
		case 2:
			content = encode(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), content)
		}
		_, rows := mustLoad(t, content, loader.Options{})
		expectRows(t, rows, want...)
	})
}

func TestWrittenFilesReadBackAndHoldNoFormulas(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cells, want := drawTable(t, "'", "'", "=", "+", "-", "@", `="`)
		var out strings.Builder
		w := loader.NewSheetWriter(&out)
		var err error
		for _, row := range cells {
			err = errors.Join(err, w.Write(row))
		}
		if err = errors.Join(err, w.Flush()); err != nil {
			t.Fatal(err)
		}
		for _, content := range []string{out.String(), rejectAll(t, out.String(), loader.Options{})} {
			_, rows := mustLoad(t, content, loader.Options{})
			expectRows(t, rows, want...)
			records, err := csv.NewReader(strings.NewReader(content)).ReadAll()
			if err != nil {
				t.Fatal(err)
			}
			for _, record := range records {
				if text := record[1]; strings.IndexAny(text, "=+-@") == 0 && strings.Trim(text[1:], "0123456789.") != "" {
					t.Fatalf("%q is a formula", text)
				}
			}
		}
	})
}

// checkRows asserts what holds of any file that is read at all.
func checkRows(t *testing.T, content string, o loader.Options) {
	if _, err := loader.Inspect(strings.NewReader(content), o); err != nil && !utf8.ValidString(err.Error()) {
		t.Fatalf("garbled error %q", err)
	}
	file, rows, err := load(content, o)
	if err != nil {
		return
	}
	line := 0
	for _, row := range rows {
		_, rejected := errors.AsType[*sms.Rejection](row.Err)
		if row.Line <= line || row.Err != nil && !rejected || len(row.Cells) < len(file.Columns()) || !utf8.ValidString(row.Draft.Content) {
			t.Fatalf("after line %d: %+v", line, row)
		}
		line = row.Line
	}
	rejectAll(t, content, o)
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{
		"phone,content,send_at,priority\nANN,\"a,\"\"b\"\"\r\nc\",2h,1\n", "sep=;\rTitle\rtel;text\r'ANN;\"a\" b;c", "ANN\nBOB", "\xFF\xFE1\x002\x00", "x,y\n=\"ANN\", a",
	} {
		f.Add(spell(seed))
	}
	f.Fuzz(func(t *testing.T, content string) {
		checkRows(t, content, loader.Options{})
		checkRows(t, content, withText("Hi {{column 1|there}}"))
	})
}

func FuzzNumberFormat(f *testing.F) {
	f.Add(`[<5]General" kg";[$€-407]#,##0.00;d mmm`, 1.5)
	f.Fuzz(func(t *testing.T, code string, value float64) {
		if code != "" && len(code) < 256 {
			checkRows(t, workbook(t, sheet{"List", [][]any{{ann, styled{value: value, code: code}}}}), loader.Options{})
		}
	})
}

func FuzzSheet(f *testing.F) {
	f.Add(oddSheet, oddStrings)
	f.Fuzz(func(t *testing.T, sheetXML, stringItems string) {
		checkRows(t, rawWorkbook(t, sheetXML, stringItems), loader.Options{})
	})
}
