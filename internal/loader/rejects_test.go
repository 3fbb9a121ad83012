package loader_test

import (
	"errors"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"

	"smsd/internal/loader"
)

// rejectAll writes every row of a file as rejected.
func rejectAll(t fataler, content string, o loader.Options) string {
	t.Helper()
	file, rows := mustLoad(t, content, o)
	var out strings.Builder
	rejects := loader.NewRejects(&out, file)
	var err error
	for _, row := range rows {
		err = errors.Join(err, rejects.Write(row, errors.New("bad")))
	}
	if err = errors.Join(err, rejects.Flush()); err != nil {
		t.Fatalf("%v", err)
	}
	return out.String()
}

func TestRejectsSurviveASpreadsheet(t *testing.T) {
	got := rejectAll(t, "Mobile,text,order,due\n+1202555,=1+1,007,2027-03-04\n07700900123,'Tis,5,\n", loader.Options{})
	const want = "\uFEFFMobile,text,order,due,smsd_line,smsd_error\r\n" +
		"'+1202555,'=1+1,'007,'2027-03-04,2,bad\r\n'07700900123,'Tis,5,,3,bad\r\n"
	if got != want {
		t.Fatalf("got %q", got)
	}
	if again := rejectAll(t, got, loader.Options{}); again != want {
		t.Errorf("a second round gave %q", again)
	}
}

func TestRejectsImportWithTheSameFlags(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		options loader.Options
	}{
		"encoding and delimiter": {encode(t, charmap.Windows1252, "a\tb\n12\tcafé"), loader.Options{Encoding: "cp1252", Delimiter: "tab", PhoneColumn: "a", TextColumn: "2"}},
		"semicolons":             {"phone;text\n12;café", loader.Options{}},
		"no header":              {"1202555,café", loader.Options{}},
		"no header, a template":  {"1202555,é", withText("caf{{column 2}}")},
		"unknown name":           {"Kunden\n1202555", withText("café")},
		"workbook":               {workbook(t, sheet{"List", [][]any{{"phone", "text"}, {12, "café"}}}), loader.Options{Sheet: "List"}},
	} {
		t.Run(name, func(t *testing.T) {
			mended := strings.NewReplacer("'1202555", "2025550143", "12", "2025550143").Replace(rejectAll(t, c.content, c.options))
			_, rows := mustLoad(t, mended, c.options)
			expectRows(t, rows, "2025550143 café")
		})
	}
}

func TestCutTextsStayRejectedUntilMended(t *testing.T) {
	rejects := rejectAll(t, spell("phone,text,x\nANN,Hi, you,1\nANN,Hi, you\nANN,\"a \"b\" c\",1\n"), loader.Options{})
	_, rows := mustLoad(t, rejectAll(t, rejects, loader.Options{}), loader.Options{})
	expectRows(t, rows, "line 2: more cells than columns", "line 3: more cells than columns", "line 4: more cells than columns")
}

func TestSheetWriter(t *testing.T) {
	var out strings.Builder
	w := loader.NewSheetWriter(&out)
	err := w.Write([]string{ann, "-1.5", "007", "=1+1", "+1+1", "@x", "\t=1", "'=1", "'Tis", `a "b", c`, ""})
	if err = errors.Join(err, w.Flush()); err != nil {
		t.Fatal(err)
	}
	if want := "\uFEFF" + ann + ",-1.5,007,'=1+1,'+1+1,'@x,\"'\t=1\",''=1,'Tis,\"a \"\"b\"\", c\",\r\n"; out.String() != want {
		t.Errorf("got %q", out.String())
	}
}
