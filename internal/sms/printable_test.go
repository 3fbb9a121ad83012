package sms

import "testing"

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		`"café" 中 \ 👨‍👩‍👧`:     `"café" 中 \ 👨‍👩‍👧`,
		"a\r\nb\tc":            `a\r\nb\tc`,
		"\x1b[2J\u009b\x7f":    `\x1b[2J\u009b\x7f`,
		"é\u202e\u2066\u2028é": `é\u202e\u2066\u2028é`,
		"caf\xe9":              `caf\xe9`,
	} {
		if got := Printable(text); got != want {
			t.Errorf("%q: %s, want %s", text, got, want)
		}
	}
}
