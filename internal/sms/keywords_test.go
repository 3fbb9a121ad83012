package sms

import "testing"

func TestIntent(t *testing.T) {
	const us, china Phone = "+12025550143", "+8613123456789"
	for _, c := range []struct {
		keywords Keywords
		from     Phone
		want     Intent
		texts    []string
	}{
		{DefaultKeywords(), us, IntentStop, []string{" stop ", "Stop.", "ＳＴＯＰ！", "opt-out", "Arrêt", "退订。", "td", "STOP 🛑", "Stop\r\nSent from my phone"}},
		{DefaultKeywords(), us, IntentStart, []string{"start", "Unstop!"}},
		{DefaultKeywords(), us, IntentNone, []string{"", "?", "don't stop sending these", "Stop by at 5", "stopped", "yes", "R", "Start\nat noon?"}},
		{DefaultKeywords(), china, IntentStop, []string{"R", "ｔ"}},
		{Keywords{Stop: []string{"стоп", "9", "!"}}, us, IntentStop, []string{"СТОП", "9"}},
		{Keywords{Stop: []string{"стоп", "9", "!"}}, us, IntentNone, []string{"stop", "👍"}},
	} {
		for _, text := range c.texts {
			if got := c.keywords.Intent(c.from, text); got != c.want {
				t.Errorf("%q from %s: %q, want %q", text, c.from, got, c.want)
			}
		}
	}
}
