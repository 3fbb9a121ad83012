package sms

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// maxSpelling bounds the bytes of a written number.
const maxSpelling = 250

// The forms that spreadsheets give to a number.
var (
	decimalForm    = lazyRegexp(`^(\+?\d+|\d{1,3}(?:,\d{3})+)(?:[.,]00?)?$`)
	scientificForm = lazyRegexp(`^(\d)(?:[.,](\d+))?[eE]\+?(\d{1,3})$`)
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// dialString reduces a number as people and spreadsheets write it to its
// digits, after a plus if it has one.
func dialString(raw string) (string, error) {
	if len(raw) > maxSpelling {
		return "", reject("phone", "not a number", "%s is too long to be a phone number", quote(raw))
	}
	if allDigits(strings.TrimPrefix(raw, "+")) {
		return raw, nil
	}
	text := unwrap(strings.Map(toASCII, raw))
	if text == "" {
		return "", reject("phone", "no number", "the number is empty")
	}
	if strings.ContainsAny(text, "eE") {
		if parts := scientificForm().FindStringSubmatch(text); parts != nil {
			return fromScientific(raw, parts[1]+parts[2], parts[3])
		}
	}
	if strings.Contains(text, ",") || strings.HasSuffix(text, ".0") || strings.HasSuffix(text, ".00") {
		if parts := decimalForm().FindStringSubmatch(text); parts != nil {
			return strings.ReplaceAll(parts[1], ",", ""), nil
		}
	}
	dial := make([]byte, 0, 32)
	for _, r := range text {
		switch {
		case isDigit(r), r == '+' && len(dial) == 0:
			dial = append(dial, byte(r))
		case !strings.ContainsRune(" ()./-", r):
			return "", reject("phone", "not a number",
				"%s holds %q; give one number, without words or an extension", quote(raw), r)
		}
	}
	if len(dial) == 0 || dial[len(dial)-1] == '+' {
		return "", reject("phone", "not a number", "%s has no digits", quote(raw))
	}
	return string(dial), nil
}

// fromScientific never pads with zeros, which would make a stranger's number.
func fromScientific(raw, digits, exponent string) (string, error) {
	power, _ := strconv.Atoi(exponent) // three digits at most
	switch {
	case len(digits) <= power:
		return "", reject("phone", "digits lost by a spreadsheet",
			"%s has lost its last digits to scientific notation; format the column as text and enter the numbers again", quote(raw))
	case strings.Trim(digits[power+1:], "0") != "":
		return "", reject("phone", "not a number", "%s is a fraction, not a phone number", quote(raw))
	}
	return digits[:power+1], nil
}

// unwrap removes what protects a number in a spreadsheet or a link.
func unwrap(text string) string {
	text = strings.TrimPrefix(strings.TrimSpace(text), "'")
	if inner, ok := strings.CutPrefix(text, `="`); ok {
		text = strings.TrimSuffix(inner, `"`)
	}
	if len(text) >= 4 && strings.EqualFold(text[:4], "tel:") {
		text = text[4:]
	}
	return strings.TrimSpace(text)
}

func toASCII(r rune) rune {
	switch {
	case r == '\t':
		return ' '
	case r <= unicode.MaxASCII:
		return r
	case '！' <= r && r <= '～':
		return r - '！' + '!'
	case unicode.Is(unicode.Cf, r):
		return -1
	case unicode.Is(unicode.Zs, r):
		return ' '
	case unicode.Is(unicode.Dash, r), r == 'ー':
		return '-'
	case unicode.IsDigit(r):
		// Unicode lays out every script's digits as a run from zero to nine.
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	}
	return r
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func allDigits(text string) bool {
	for _, r := range text {
		if !isDigit(r) {
			return false
		}
	}
	return text != ""
}
