package dashboard

import (
	"crypto/rand"
	"fmt"
	"html/template"
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"smsd/internal/app"
	"smsd/internal/sms"
)

var templateFuncs = template.FuncMap{
	"number":      func(n int) string { return humanize.Comma(int64(n)) },
	"number64":    humanize.Comma,
	"count":       app.Count[int],
	"count64":     app.Count[int64],
	"percent":     func(share float64) string { return humanize.FtoaWithDigits(100*share, 1) + "%" },
	"seconds":     func(seconds float64) string { return span(time.Duration(seconds * float64(time.Second))) },
	"rate":        rate,
	"span":        span,
	"sentence":    sentence,
	"rowError":    rowError,
	"letters":     utf8.RuneCountInString,
	"codePoint":   func(letter string) string { return fmt.Sprintf("%U", []rune(letter)[0]) },
	"minus":       func(a, b int) int { return a - b },
	"uploadLimit": func() uploadLimit { return maxUpload },
	"capital":     func(word any) string { return capital(fmt.Sprint(word)) },
	"waitText":    app.WaitText,
	"meaning":     func(state sms.State) string { return meanings[state] },
	"nonce":       rand.Text,
	"wentOut":     wentOut,
}

var meanings = map[sms.State]string{
	sms.Queued:      "Waiting to be sent",
	sms.Sending:     "On the way to the provider",
	sms.Sent:        "Accepted by the provider, with no receipt yet",
	sms.Delivered:   "Reached the phone",
	sms.Undelivered: "Sent, but did not reach the phone",
	sms.Failed:      "Refused by the provider, or out of attempts",
	sms.Unknown:     "May or may not have gone out",
	sms.Expired:     "Not sent: it was too late",
	sms.Suppressed:  "Not sent: the person opted out",
	sms.Cancelled:   "Not sent: withdrawn",
}

func rate(perSecond float64) string {
	if perSecond < 10 {
		return humanize.FtoaWithDigits(perSecond, 2)
	}
	return humanize.Comma(int64(math.Round(perSecond)))
}

// span keeps to one unit, and changes to the next only where rounding costs little.
func span(d time.Duration) string {
	const day = 24 * time.Hour
	unit, name := time.Second, "second"
	switch {
	case d >= 3*day:
		unit, name = day, "day"
	case d >= 3*time.Hour:
		unit, name = time.Hour, "hour"
	case d >= 90*time.Second:
		unit, name = time.Minute, "minute"
	}
	return app.Count(max(1, int64(d.Round(unit)/unit)), name)
}

const regionAdvice = ", or set the region (--region, or region under [messages])"

// rowError words a row's fault where the form offers a country.
func rowError(text string) string {
	return sentence(strings.Replace(text, regionAdvice, ", or choose the country of such numbers", 1))
}

// fieldNames turns the flags that the shared errors mention into this interface's labels.
var fieldNames = strings.NewReplacer(
	regionAdvice, "",
	"--phone-column", "“Phone numbers”", "--text-column", "“Text”", "with --text", "in “Message”",
	"--encoding", "“Encoding”", "--delimiter", "“Separator”", "--sheet", "“Sheet”",
)

// sentence makes one from an error or a note. One that starts with a file's name keeps its case.
func sentence(text string) string {
	text = strings.TrimSuffix(fieldNames.Replace(text), ".") + "."
	if first, _, _ := strings.Cut(text, " "); strings.ContainsAny(first, "._") {
		return text
	}
	return capital(text)
}

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}
