package sms

import (
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

// lookAlikes swaps typography for plain characters. It changes no letter.
var lookAlikes = sync.OnceValue(func() *strings.Replacer {
	var pairs []string
	for plain, fancy := range map[string]string{
		"'":   "‘’‚‛′‹›´`ʼ",
		`"`:   "“”„‟″«»",
		"-":   "‐‑‒–—―−•",
		"...": "…",
		"/":   "⁄∕",
		" ":   "\t\u00a0\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000",
		"\n":  "\u2028\u2029",
		"":    "\u00ad\u200b\u200e\u200f\u2060\ufeff",
	} {
		for _, r := range fancy {
			pairs = append(pairs, string(r), plain)
		}
	}
	return strings.NewReplacer(pairs...)
})

// Smarten replaces curly quotes, long dashes, odd spaces and decomposed accents
// if that makes the text GSM-7 and saves a segment. Otherwise it changes nothing.
func Smarten(text string) string {
	before := Measure(text)
	if before.Encoding == GSM7 || before.Segments == 1 {
		return text
	}
	plain := lookAlikes().Replace(norm.NFC.String(text))
	if after := Measure(plain); after.Encoding == GSM7 && after.Segments < before.Segments {
		return plain
	}
	return text
}
