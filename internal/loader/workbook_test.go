package loader_test

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"smsd/internal/loader"
)

type sheet struct {
	name string
	rows [][]any
}

// styled is a value with a number format: a code, or the id of a built-in one.
type styled struct {
	value any
	code  string
	id    int
}

// workbook has another library write the sheets.
func workbook(t fataler, sheets ...sheet) string {
	t.Helper()
	book := excelize.NewFile()
	defer book.Close()
	errs := []error{book.SetSheetName("Sheet1", sheets[0].name)}
	for _, s := range sheets {
		_, err := book.NewSheet(s.name)
		errs = append(errs, err)
		for y, row := range s.rows {
			for x, value := range row {
				at := fmt.Sprintf("%c%d", 'A'+x, y+1)
				cell, isStyled := value.(styled)
				if !isStyled {
					errs = append(errs, book.SetCellValue(s.name, at, value))
					continue
				}
				style := excelize.Style{NumFmt: cell.id}
				if cell.code != "" {
					style.CustomNumFmt = &cell.code
				}
				id, err := book.NewStyle(&style)
				errs = append(errs, err, book.SetCellValue(s.name, at, cell.value), book.SetCellStyle(s.name, at, at, id))
			}
		}
	}
	var out strings.Builder
	if err := errors.Join(append(errs, book.Write(&out))...); err != nil {
		t.Fatalf("%v", err)
	}
	return out.String()
}

func archive(t fataler, parts map[string]string) string {
	t.Helper()
	var out strings.Builder
	w := zip.NewWriter(&out)
	for name, content := range parts {
		part, err := w.Create(name)
		if err == nil {
			_, err = io.WriteString(part, content)
		}
		if err != nil {
			t.Fatalf("%v", err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatalf("%v", err)
	}
	return out.String()
}

// rawWorkbook wraps a sheet's XML and its shared strings. Style 1 is a date and style 2 a price.
func rawWorkbook(t fataler, sheetXML, stringItems string) string {
	t.Helper()
	return archive(t, map[string]string{
		"_rels/.rels": `<Relationships><Relationship Id="1" Type="t/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="1" Type="t/worksheet" Target="/xl/one.xml"/>` +
			`<Relationship Id="2" Type="t/sharedStrings" Target="strings.xml"/><Relationship Id="3" Type="t/styles" Target="styles.xml"/></Relationships>`,
		"xl/workbook.xml": `<workbook xmlns:r="r"><workbookPr date1904="1"/><sheets><sheet name="One" r:id="1"/></sheets></workbook>`,
		"xl/styles.xml":   `<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="15"/><xf numFmtId="7"/></cellXfs></styleSheet>`,
		"xl/strings.xml":  "<sst>" + stringItems + "</sst>",
		"xl/one.xml":      sheetXML,
	})
}

func TestWorkbookValues(t *testing.T) {
	day := time.Date(2027, 3, 4, 9, 30, 0, 0, time.UTC)
	for _, c := range []struct {
		cell        any
		phone, text string
	}{
		{8613123456789, "8613123456789", "8613123456789"},
		{13800000000, "13800000000", "13800000000"},
		{styled{value: 13123456789, id: 11}, "13123456789", "13123456789"},
		{styled{value: 447700000000, id: 11}, "4.477E+11", "447700000000"},
		{styled{value: 2025550143, id: 4}, "2025550143", "2,025,550,143.00"},
		{styled{value: 7700900123, code: "00000000000"}, "07700900123", "07700900123"},
		{styled{value: 12025550143, code: `\+0`}, ann, ann},
		{styled{value: 1234.5, code: `"$"#,##0.00`}, "1234.5", "$1,234.50"},
		{styled{value: 2025550143, code: `[<=9999999]###\-####;\(###\)\ ###\-####`}, "(202) 555-0143", "(202) 555-0143"},
		{styled{value: 1234567890123456, code: "0"}, "1234567890123456", "1234567890123456"},
		{styled{value: 1.005, code: "0.00"}, "1.005", "1.01"},
		{styled{value: -1.5, code: "0.00;(0.00)"}, "-1.5", "(1.50)"},
		{styled{value: 0, code: `0.00;-0.00;"free"`}, "0", "free"},
		{styled{value: 2.5, code: `General" kg"`}, "2.5", "2.5 kg"},
		{styled{value: 0.15, id: 9}, "0.15", "15%"},
		{0.30000000000000004, "0.3", "0.3"},
		{styled{value: day, code: "d mmm yyyy h:mm AM/PM"}, "2027-03-04 09:30", "4 Mar 2027 9:30 AM"},
		{styled{value: 46450, id: 14}, "2027-03-04", "2027-03-04"},
		{true, "TRUE", "TRUE"},
		{"a < b & c\r\nd", "a < b & c\nd", "a < b & c\nd"},
	} {
		content := workbook(t, sheet{"List", [][]any{{"phone", "text"}, {c.cell, c.cell}}})
		_, rows := mustLoad(t, content, loader.Options{})
		expectRows(t, rows, c.phone+" "+c.text)
	}
}

func TestWorkbookTimesIgnoreTheirFormat(t *testing.T) {
	due := styled{value: time.Date(2027, 3, 4, 9, 30, 0, 0, time.UTC), code: "dd/mm/yyyy"}
	_, rows := mustLoad(t, workbook(t, sheet{"List", [][]any{{"phone", "send_at"}, {ann, due}}}), withText("Due {{send_at}}"))
	expectRows(t, rows, ann+" Due 04/03/2027")
	if got := rows[0].Draft.SendAt; !got.Equal(time.Date(2027, 3, 4, 9, 30, 0, 0, now.Location())) {
		t.Errorf("send_at is %v", got)
	}
}

func TestChoosingASheet(t *testing.T) {
	notes := sheet{"Notes", [][]any{{"Read me"}}}
	first, second := sheet{"May", [][]any{{ann, "Hi"}}}, sheet{"June", [][]any{{bob, "Hi"}}}
	_, rows := mustLoad(t, workbook(t, notes, first), loader.Options{})
	expectRows(t, rows, ann+" Hi")

	both := workbook(t, notes, first, second)
	expectError(t, both, loader.Options{}, `"May", "June"`, "--sheet")
	expectError(t, both, loader.Options{Sheet: "July"}, `"July"`, `"June"`)
	for _, name := range []string{"june", "3"} {
		_, rows = mustLoad(t, both, loader.Options{Sheet: name})
		expectRows(t, rows, bob+" Hi")
	}
	outline, err := loader.Inspect(strings.NewReader(both), loader.Options{})
	if err != nil || outline.Sheet != "May" || !slices.Equal(outline.Sheets, []string{"Notes", "May", "June"}) {
		t.Errorf("got %+v, %v", outline, err)
	}
}

const oddSheet = `<?xml version="1.0"?><x:worksheet xmlns:x="x"><!-- <row> --><x:sheetData>
<x:row r="2"><x:c t="s"><x:v>0</x:v></x:c><x:c r="C2" t='inlineStr'><x:is><x:t>text</x:t></x:is></x:c></x:row><x:row/>
<x:row r="5" hidden="1"><x:c><x:v>2025550199</x:v></x:c></x:row><x:row hidden="1"><x:c s="1"/></x:row>
<x:row note="a>b"><x:c><x:v>2.025550143E9</x:v></x:c><x:c/><x:c t="s"><x:v>1</x:v></x:c><x:c><x:v>1</x:v></x:c></x:row>
<x:row><x:c><x:v>2025550144</x:v></x:c><x:c r="C8" s="1"><x:f>TODAY()</x:f><x:v>44988</x:v></x:c></x:row>
<x:row><x:c><x:v>2025550145</x:v></x:c><x:c r="C9" s="1" t="d"><x:v>2027-03-04T00:00:00</x:v></x:c></x:row>
<x:row><x:c><x:v>2025550146</x:v></x:c><x:c r="C10"><x:f>A1</x:f><x:v/></x:c></x:row>
<x:row><x:c><x:v>2025550147</x:v></x:c><x:c r="C11" s="2"><x:v>12.5</x:v></x:c></x:row>
</x:sheetData></x:worksheet>`

const oddStrings = `<si><t>phone</t></si>` +
	`<si><r><t xml:space="preserve">a </t></r><r><t><![CDATA[<b>]]>&#233;_x000D_&#10;_xD83D__xDE00_ _x005F_x0041_</t></r><rPh><t>guide</t></rPh></si>`

func TestWorkbooksOfOtherWriters(t *testing.T) {
	file, rows := mustLoad(t, rawWorkbook(t, oddSheet, oddStrings), loader.Options{})
	expectRows(t, rows, "2025550143 a <b>é\n😀 _x0041_", "2025550144 4-Mar-27", "2025550145 4-Mar-27", "line 10: spreadsheet error", "2025550147 12.50")
	if file.Hidden() != 1 {
		t.Errorf("%d hidden rows", file.Hidden())
	}
}

func TestEveryTruncatedSheetIsAnError(t *testing.T) {
	for end := 0; end < len(oddSheet); end += 3 {
		expectError(t, rawWorkbook(t, oddSheet[:end], oddStrings), loader.Options{}, "cut short")
	}
}

func TestBrokenWorkbooks(t *testing.T) {
	whole := rawWorkbook(t, oddSheet, oddStrings)
	expectError(t, whole[:len(whole)/2], loader.Options{}, "cannot be read")
	expectError(t, rawWorkbook(t, oddSheet, ""), loader.Options{}, "line 2", "missing")
	expectError(t, rawWorkbook(t, strings.Replace(oddSheet, "C8", "XFD8", 1), oddStrings), loader.Options{}, "line 8", "1000 columns")
	expectError(t, archive(t, map[string]string{"mimetype": "ods", "content.xml": ""}), loader.Options{}, ".ods", "save it as .xlsx")

	var huge strings.Builder
	w := zip.NewWriter(&huge)
	_, err := w.CreateRaw(&zip.FileHeader{Name: "xl/one.xml", UncompressedSize64: 3 << 30})
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	expectError(t, huge.String(), loader.Options{}, "limit of 2 GiB")
}

// longWorkbook has a different text in each row, and cells with the given XML after it.
func longWorkbook(t fataler, rows int, text func(row int) string, more func(row int) string) string {
	t.Helper()
	var cells, items strings.Builder
	for i := range rows {
		fmt.Fprintf(&cells, `<row r="%d" spans="1:2"><c r="A%[1]d"><v>%d</v></c><c r="B%[1]d" t="s"><v>%[3]d</v></c>%s</row>`, i+1, 2025550100+i, i, more(i))
		fmt.Fprintf(&items, "<si><t>%s</t></si>", text(i))
	}
	return rawWorkbook(t, "<worksheet><sheetData>"+cells.String()+"</sheetData></worksheet>", items.String())
}

func TestLargeWorkbookFromAPipeLeavesNoFiles(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	const rows = 10_000
	text := func(row int) string { return fmt.Sprint(row, strings.Repeat("x", 1000)) }
	content := longWorkbook(t, rows, text, func(int) string { return "" })
	file, err := loader.Open(io.MultiReader(strings.NewReader(content)), loader.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for i := range rows {
		if row, err := file.Next(); err != nil || row.Draft.Content != text(i) {
			t.Fatalf("row %d: %.20q, %v", i, row.Draft.Content, err)
		}
	}
	if _, err := file.Next(); !errors.Is(err, io.EOF) {
		t.Errorf("after the last row: %v", err)
	}
	if err := file.Close(); err != nil {
		t.Error(err)
	}
	if left, err := os.ReadDir(temporary); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
}
