package loader_test

import (
	"errors"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"smsd/internal/loader"
	"smsd/internal/sms"
)

const (
	ann = "+12025550143"
	bob = "+12025550144"
)

// spell writes the two numbers where a test says ANN and BOB.
var spell = strings.NewReplacer("ANN", ann, "BOB", bob).Replace

func encode(t fataler, charset encoding.Encoding, text string) string {
	t.Helper()
	encoded, err := charset.NewEncoder().String(text)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return encoded
}

func TestUntidyFilesReadLikeACleanOne(t *testing.T) {
	const clean = "phone,content\nANN,\"Hi, you\"\nBOB,Bye\n"
	for name, content := range map[string]string{
		"clean":                 clean,
		"BOM":                   "\uFEFF" + clean,
		"UTF-16":                encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), spell(clean)),
		"CR":                    strings.ReplaceAll(clean, "\n", "\r"),
		"semicolons":            "phone;content\nANN;Hi, you\nBOB;Bye",
		"tabs":                  "phone\tcontent\r\nANN\tHi, you\r\nBOB\tBye\r\n",
		"sep line":              "sep=^\nphone^content\nANN^Hi, you\nBOB^Bye\n",
		"titles":                "Phone list\nShop phone:,+12025550100\nMobile\n\n" + clean,
		"group names":           "Contact,Message\n" + clean,
		"blank rows":            "\nphone,content\n,\nANN,\"Hi, you\"\n  \nBOB,Bye\n,,,\n",
		"empty columns":         "phone,content,,\nANN,\"Hi, you\",,\nBOB,Bye,,\n",
		"empty cells in rows":   "phone,content,x\nANN,\"Hi, you\",1,\nBOB,Bye,2,\n",
		"spaces":                " Phone Number , MESSAGE \nANN, \"Hi, you\" \n BOB , Bye \n",
		"spaces in rows":        "phone,content,x\nANN, \"Hi, you\", 1\nBOB, Bye, 2\n",
		"Chinese names":         "姓名,短信内容,手机号\n甲,\"Hi, you\",ANN\n乙,Bye,BOB\n",
		"accented names":        "Téléphone;Texte\nANN;Hi, you\nBOB;Bye\n",
		"a hint and its type":   "Phone 1 - Type,Phone 1 - Value,Body\nMobile,ANN,\"Hi, you\"\nMobile,BOB,Bye\n",
		"unknown name":          "Kunde,Erreichbar,Text\n1,ANN,\"Hi, you\"\n2,BOB,Bye\n",
		"guarded numbers":       "tel,text\n=\"ANN\",\"Hi, you\"\n'BOB,Bye\n",
		"no header":             "ANN,\"Hi, you\"\nBOB,Bye\n",
		"no header, a title":    "Phone list\nANN,\"Hi, you\"\nBOB,Bye\n",
		"no header, semicolons": "ANN;Hi, you\nBOB;Bye\n",
	} {
		t.Run(name, func(t *testing.T) {
			_, rows := mustLoad(t, spell(content), loader.Options{})
			expectRows(t, rows, ann+" Hi, you", bob+" Bye")
		})
	}
}

func TestRows(t *testing.T) {
	for _, c := range []struct {
		name, content string
		options       loader.Options
		want          []string
	}{
		{"header only", "phone,content\n", loader.Options{}, nil},
		{"bare list", "123\nANN\nBOB", withText("Hi"), []string{"123 Hi", "ANN Hi", "BOB Hi"}},
		{"rounded first number", "4.47700E+11,Hi\nANN,Hi", loader.Options{}, []string{"4.47700E+11 Hi", "ANN Hi"}},
		{"missing first number", ",Hi\nANN,Hi", loader.Options{}, []string{" Hi", "ANN Hi"}},
		{"phones only", "name,mobile,priority\nA,ANN,high", loader.Options{PhonesOnly: true}, []string{"ANN "}},
		{"a column's name as data", "A,home,ANN\nB,Mobile,\nC,home,BOB", withText("Hi"), []string{"ANN Hi", " Hi", "BOB Hi"}},
		{"flags by name", "a,b,c\nANN,BOB,Hi", loader.Options{PhoneColumn: "B", TextColumn: "c"}, []string{"BOB Hi"}},
		{"flags by position", "ANN,BOB,Hi", loader.Options{PhoneColumn: "2", TextColumn: "column 3"}, []string{"BOB Hi"}},
		{"delimiter flag", "phone:content\nANN:a,b", loader.Options{Delimiter: ":"}, []string{"ANN a,b"}},
		{"gb18030", encode(t, simplifiedchinese.GB18030, "手机号,内容\nANN,你好"), loader.Options{Encoding: "gb18030"}, []string{"ANN 你好"}},
		{"windows-1252", encode(t, charmap.Windows1252, "ANN,5 €"), loader.Options{Encoding: "windows-1252"}, []string{"ANN 5 €"}},
		{"quotes", "phone,text\nANN,a 5\" nail\nANN,\"Sale\" ends\nANN,\"say \"\"hi\"\"\"", loader.Options{}, []string{`ANN a 5" nail`, `ANN "Sale" ends`, `ANN say "hi"`}},
		{"line breaks", "phone,text\r\nANN,\"a\r\n\r\n202 555 0100, daily\"\r\nBOB,x,y", loader.Options{}, []string{"ANN a\n\n202 555 0100, daily", "line 5: more cells than columns"}},
		{"apostrophes", "phone,text\nANN,'Tis so\nANN,'99\nANN,'90s night", loader.Options{}, []string{"ANN 'Tis so", "ANN '99", "ANN '90s night"}},
		{"undoubled quotes", "phone,text\nANN,\"say \"hi\" now\"\nBOB,Bye", loader.Options{}, []string{"line 2: unclear quotes", "BOB Bye"}},
		{"comma before an empty cell", "phone,text,x\nANN,12,50 off,\nBOB,Bye,", loader.Options{}, []string{"line 2: text may be cut short", "BOB Bye"}},
		{"comma in a short row", "phone,text,x\nANN,Hi, you\nBOB,Bye,1", loader.Options{}, []string{"line 2: text may be cut short", "BOB Bye"}},
		{"template", "First Name,phone,order\nA,ANN,{{x}}\n,BOB,7\nC,BOB,\nD,BOB,#N/A", withText("{{first_name|there}}: {{Order}}"),
			[]string{"ANN A: {{x}}", "BOB there: 7", "line 4: empty placeholder", "line 5: spreadsheet error"}},
		{"number in a template", "phone,shop phone\nANN,BOB", withText("Call {{shop phone}}"), []string{"ANN Call BOB"}},
		{"template without a header", "ANN,7", withText("No. {{column 2}}"), []string{"ANN No. 7"}},
		{"smart", "ANN,It’s" + strings.Repeat("!", 80), loader.Options{Smart: true}, []string{"ANN It's" + strings.Repeat("!", 80)}},
		{"bad options", "phone,text,send_at,priority\nANN,a,03/04/2027,\nANN,a,,high", loader.Options{}, []string{"line 2: unclear send_at", "line 3: unclear priority"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, rows := mustLoad(t, spell(c.content), c.options)
			for i := range c.want {
				c.want[i] = spell(c.want[i])
			}
			expectRows(t, rows, c.want...)
		})
	}
}

func TestBrokenAndAmbiguousFiles(t *testing.T) {
	long := "phone,text\n" + strings.Repeat("ANN,Hi\n", 20_000)
	for _, c := range []struct {
		name, content string
		options       loader.Options
		words         []string
	}{
		{"empty", "\uFEFF\n", loader.Options{Name: "a.csv"}, []string{"a.csv", "empty"}},
		{"two phones", "Phone,Work mobile,text\nANN,BOB,Hi", loader.Options{}, []string{"line 1", `"Work mobile"`, "--phone-column"}},
		{"account numbers", "account,text\n2025550143,Hi", loader.Options{}, []string{"--phone-column"}},
		{"two texts", "phone,text,message\nANN,a,b", loader.Options{}, []string{"--text-column"}},
		{"no text", "phone,name\nANN,A", loader.Options{}, []string{"--text-column", "--text"}},
		{"names are not texts", "A,ANN", loader.Options{}, []string{"--text-column"}},
		{"bare list without a text", "ANN\nBOB", loader.Options{}, []string{"--text"}},
		{"comma without a header", "ANN,Hi\nBOB,Hi, you", loader.Options{}, []string{"line 2", "quotes"}},
		{"unknown column", "phone,text", loader.Options{PhoneColumn: "gsm"}, []string{"--phone-column", `"gsm"`}},
		{"unknown placeholder", "phone,name\nANN,A", withText("{{order|none}}"), []string{"{{order}}", `"name"`}},
		{"twin placeholders", "phone,Name,NAME\nANN,A,B", withText("{{name}}"), []string{"rename"}},
		{"row above the header", "ANN,Hi\nphone,text\nBOB,Hi", loader.Options{}, []string{"line 1", "line 2"}},
		{"two delimiters", "ANN,a;BOB", loader.Options{}, []string{"--delimiter"}},
		{"bad delimiter", "ANN,a", loader.Options{Delimiter: "ab"}, []string{"--delimiter"}},
		{"quote to the end", "phone,text\nANN,\"Hi\nBOB,Bye\n", loader.Options{}, []string{"line 2", "quote"}},
		{"quote to the next", "phone,text\nANN,\"Hi\nBOB,\"Bye\"\n", loader.Options{}, []string{"line 2", "quote"}},
		{"quotes that pair up", "phone,text\nANN,\"Hi\nBOB,size 5\"\n", loader.Options{}, []string{"line 2", "quote"}},
		{"quotes that pair up before the number", "text,phone\n\"Hi,ANN\nsize 5\",BOB\n", loader.Options{}, []string{"line 2", "quote"}},
		{"late bad byte", long + "BOB,caf\xE9\n", loader.Options{}, []string{"line 20002", "--encoding"}},
		{"wrong encoding", "ANN,caf\xE9\n", loader.Options{Encoding: "gb18030"}, []string{"line 1", "--encoding"}},
		{"unknown encoding", "ANN,a", loader.Options{Encoding: "klingon"}, []string{"--encoding"}},
		{"UTF-16 without a BOM", "p\x00h\x00", loader.Options{}, []string{"--encoding"}},
		{"xls", "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", loader.Options{}, []string{".xls", "save it as .xlsx"}},
		{"numbers", "x", loader.Options{Name: "a.Numbers"}, []string{".numbers", "save it as .xlsx"}},
		{"long line", "phone,text\nANN," + strings.Repeat("a", 1<<20), loader.Options{}, []string{"line 2", "limit"}},
		{"long quote", "phone,text\nANN,\"" + strings.Repeat("a\n", 1<<20), loader.Options{}, []string{"line 2", "quote", "limit"}},
		{"wide row", "phone,text" + strings.Repeat(",x", 999), loader.Options{}, []string{"line 1", "1000 columns"}},
	} {
		t.Run(c.name, func(t *testing.T) { expectError(t, spell(c.content), c.options, c.words...) })
	}
}

func TestReadErrorIsNotTheEnd(t *testing.T) {
	failure := errors.New("disk failed")
	rows := strings.NewReader(strings.Repeat(ann+",Hi\n", 10_000))
	file, err := loader.Open(io.MultiReader(rows, iotest.ErrReader(failure)), loader.Options{})
	for err == nil {
		_, err = file.Next()
	}
	if !errors.Is(err, failure) {
		t.Fatalf("got %v", err)
	}
}

func TestOptionalColumns(t *testing.T) {
	file, rows := mustLoad(t, spell("Report\nphone,text,Send At,EXPIRES-AT,Time zone,sender,Ref,priority,campaign\n"+
		"ANN,Hi,2h,2027-02-01 09:00,Asia/Tokyo,Acme,r1,2.0,other\nBOB,Hi"), loader.Options{})
	want := sms.Draft{
		Phone: ann, Content: "Hi", SendAt: now.Add(2 * time.Hour), ExpiresAt: time.Date(2027, 2, 1, 9, 0, 0, 0, now.Location()),
		Timezone: "Asia/Tokyo", Sender: "Acme", Ref: "r1", Priority: 2,
	}
	if rows[0].Draft != want || rows[0].Delay != 2*time.Hour || rows[0].Line != 3 {
		t.Errorf("got %+v", rows[0])
	}
	if rows[1].Draft != (sms.Draft{Phone: bob, Content: "Hi"}) || rows[1].Delay != 0 {
		t.Errorf("got %+v", rows[1])
	}
	if !slices.Contains(file.Notes(), "skipped line 1, above the table") {
		t.Errorf("notes: %q", file.Notes())
	}
}

func TestInspectAcceptsDoubtfulColumns(t *testing.T) {
	content := spell("Title\nphone,phone,,message\nANN,BOB,x,Hi\n")
	got, err := loader.Inspect(strings.NewReader(content), loader.Options{})
	want := loader.Outline{
		Columns: []string{"column 1", "column 2", "column 3", "message"}, Rows: [][]string{{ann, bob, "x", "Hi"}}, TextColumn: "message",
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
	_, rows := mustLoad(t, content, loader.Options{PhoneColumn: got.Columns[1]})
	expectRows(t, rows, bob+" Hi")
}

func TestExampleIsValid(t *testing.T) {
	content, err := os.ReadFile("../../examples/contacts.csv")
	if err != nil {
		t.Fatal(err)
	}
	_, rows := mustLoad(t, string(content), loader.Options{})
	seen := map[sms.Phone]bool{}
	for _, row := range rows {
		message, err := sms.Checker{}.Check(row.Draft)
		if err != nil || row.Err != nil || !strings.HasPrefix(string(message.Phone[5:]), "55501") {
			t.Fatalf("line %d: %s, %v, %v", row.Line, row.Draft.Phone, row.Err, err)
		}
		seen[message.Phone] = true
	}
	if len(seen) != 200 {
		t.Errorf("%d numbers", len(seen))
	}
}
