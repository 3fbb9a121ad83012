package sms

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Keywords are the replies that opt a number out and back in.
type Keywords struct {
	Stop, Start []string
}

// DefaultKeywords has the words that US, French and Chinese rules and carriers
// expect, and their usual equivalents. YES is not among them: it answers too
// many other questions to undo a STOP.
func DefaultKeywords() Keywords {
	return Keywords{
		Stop: []string{
			"STOP", "STOP ALL", "UNSUBSCRIBE", "CANCEL", "END", "QUIT", "REVOKE", "OPT OUT",
			"PLEASE STOP", "STOP PLEASE", "STOP TEXTING ME", "UNSUBSCRIBE ME", "REMOVE ME",
			"ARRET", "ARRETT", "ARRETE", "STOP SMS", "STOPP", "BAJA",
			"退订", "退訂", "拒收", "TD", "T", "R",
		},
		Start: []string{"START", "UNSTOP"},
	}
}

// Intent is what a reply asks for.
type Intent string

// The intents.
const (
	IntentNone  Intent = ""
	IntentStop  Intent = "stop"
	IntentStart Intent = "start"
)

// Intent matches the whole reply, whatever its case, width, accents, spaces and
// punctuation. A STOP may also be the first line, above a signature. A single
// Latin letter counts only from China, where it is the custom.
func (k Keywords) Intent(from Phone, text string) Intent {
	isAny := func(keywords []string, reply string) bool {
		reply = foldReply(reply)
		if reply == "" || len(reply) == 1 && unicode.IsLetter(rune(reply[0])) && !strings.HasPrefix(from.Digits(), "86") {
			return false
		}
		return slices.ContainsFunc(keywords, func(keyword string) bool { return foldReply(keyword) == reply })
	}
	firstLine, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	switch {
	case isAny(k.Stop, text), isAny(k.Stop, firstLine):
		return IntentStop
	case isAny(k.Start, text):
		return IntentStart
	}
	return IntentNone
}

func foldReply(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToUpper(r)
		}
		return -1
	}, norm.NFKD.String(text))
}
