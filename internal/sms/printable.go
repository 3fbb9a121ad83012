package sms

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable makes a user's text safe for one line of a terminal. Control
// characters, direction marks and bytes that are not UTF-8 become Go escapes.
func Printable(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, movesCursor) {
		return text
	}
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		char := text[:size]
		if movesCursor(r) || !utf8.ValidString(char) {
			char = strings.Trim(strconv.QuoteToASCII(char), `"`)
		}
		out.WriteString(char)
		text = text[size:]
	}
	return out.String()
}

func movesCursor(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
