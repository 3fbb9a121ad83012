package sms

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"
)

func readCases[T any](t *testing.T, name string) []T {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	var cases []T
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) == 0 {
		t.Fatalf("%d cases, %v", len(cases), err)
	}
	return cases
}

func reasonOf(err error) string {
	if rejection, ok := errors.AsType[*Rejection](err); ok {
		return rejection.Reason
	}
	return ""
}

func wantError(t *testing.T, input string, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("%q: error %v, want one with %q", input, err, cause)
	}
}

func TestParsePhone(t *testing.T) {
	type phoneCase struct {
		Input  string
		Region Region
		Expect Phone
		Why    string
	}
	for _, c := range append(readCases[phoneCase](t, "phones.json"),
		phoneCase{"13,123,456,789", "CN", "+8613123456789", "thousands commas"},
		phoneCase{"2025550143,00", "US", "+12025550143", "decimal comma"},
		phoneCase{"1,3123456789E+10", "CN", "+8613123456789", "scientific with a decimal comma"},
		phoneCase{"1.3123456789E10", "CN", "+8613123456789", "raw workbook text"},
		phoneCase{"1.31234567895E10", "CN", "", "a fraction"},
		phoneCase{"06.12.34.56.00", "FR", "+33612345600", "a last pair of zeros is no decimal"},
		phoneCase{"（202）555－0143", "US", "+12025550143", "full-width punctuation"},
		phoneCase{"0044 7400 123456", "CA", "+447400123456", "00 in North America"},
		phoneCase{"202+5550143", "US", "", "a plus in the middle"},
	) {
		got, err := ParsePhone(c.Input, c.Region)
		if got != c.Expect || (reasonOf(err) != "") != (c.Expect == "") {
			t.Errorf("%s: ParsePhone(%q, %q) = %q, %v; want %q", c.Why, c.Input, c.Region, got, err, c.Expect)
		}
	}
}

func TestPhoneRejectionNamesTheCause(t *testing.T) {
	for raw, want := range map[string]string{
		" ":                        "no number",
		"+":                        "not a number",
		"n/a":                      "not a number",
		strings.Repeat("1", 1<<20): "not a number",
		"4.47700E+11":              "digits lost by a spreadsheet",
		"+442079460958":            "landline",
		"+18005550143":             "not a mobile",
		"+1202555014":              "wrong length",
		"+11115550143":             "invalid number",
		"+999123456789":            "unknown country code",
		"202 555 0143":             ErrNoRegion.Error(),
		"07400123456":              ErrNoRegion.Error(),
		"123":                      "invalid number",
		"1111111111111111111111":   "invalid number",
	} {
		_, err := ParsePhone(raw, "")
		if reasonOf(err) != want || errors.Is(err, ErrNoRegion) != (want == ErrNoRegion.Error()) || len(err.Error()) > 250 {
			t.Errorf("%.30q: %q (%v), want %q", raw, reasonOf(err), err, want)
		}
	}
}

func TestInternationalPhone(t *testing.T) {
	for raw, want := range map[string]Phone{
		"447400123456":       "+447400123456",
		"0044 7400 123456":   "+447400123456",
		"+44 (0)7400 123456": "+447400123456",
		"442079460958":       "+442079460958",
		"11115550143":        "+11115550143",
		"07400123456":        "",
		"15550143":           "",
		"12345":              "",
		"Acme":               "",
		"":                   "",
	} {
		if got, err := InternationalPhone(raw); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: %q, %v; want %q", raw, got, err, want)
		}
	}
}

func TestParseRegion(t *testing.T) {
	if got, err := ParseRegion(" gb "); got != "GB" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	for text, cause := range map[string]string{"uk": `"GB"`, "USA": "two-letter", "001": "two-letter", "": "two-letter"} {
		_, err := ParseRegion(text)
		wantError(t, text, err, cause)
	}
}

func TestMasked(t *testing.T) {
	for phone, want := range map[Phone]string{"+447400123456": "+44***56", "+6834002": "***", "": "***"} {
		if got := phone.Masked(); got != want {
			t.Errorf("%s: %s, want %s", phone, got, want)
		}
	}
}

func FuzzParsePhone(f *testing.F) {
	for _, seed := range []string{"+44 (0)7400 123456", `="011 15-2345-6789"`, "1.3123456789E+10", "00", "٠١٠٠١٢٣٤٥٦٧"} {
		f.Add(seed, "AR")
	}
	f.Fuzz(func(t *testing.T, raw, region string) {
		_, _ = InternationalPhone(raw)
		phone, err := ParsePhone(raw, Region(region))
		if err != nil {
			if reasonOf(err) == "" || Printable(err.Error()) != err.Error() {
				t.Fatalf("%q is not a printable rejection", err)
			}
		} else if got := libraryReading(string(phone), ""); got.phone != phone || got.line != mobile {
			t.Fatalf("%q gave %s, which the library reads as %+v", raw, phone, got)
		}
	})
}
