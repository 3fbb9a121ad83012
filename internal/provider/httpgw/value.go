package httpgw

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"smsd/internal/provider"
	"smsd/internal/sms"
)

// slot is the name of a placeholder.
type slot string

const (
	slotID              slot = "id"
	slotTo              slot = "to"
	slotToDigits        slot = "to_digits"
	slotFrom            slot = "from"
	slotText            slot = "text"
	slotCoding          slot = "coding"
	slotUnicode         slot = "unicode"
	slotValiditySeconds slot = "validity_seconds"
	slotValidityMinutes slot = "validity_minutes"
	slotCallbackURL     slot = "callback_url"
)

var slots = []slot{
	slotID, slotTo, slotToDigits, slotFrom, slotText, slotCoding, slotUnicode,
	slotValiditySeconds, slotValidityMinutes, slotCallbackURL,
}

// message is what placeholders are filled from.
type message struct {
	provider.Request
	callbackURL string
}

// fill returns a placeholder's text, and false if the message has none for it.
func (m *message) fill(s slot) (string, bool) {
	switch s {
	case slotID:
		return m.Key.String(), true
	case slotTo:
		return string(m.To), true
	case slotToDigits:
		return m.To.Digits(), true
	case slotFrom:
		return m.From, true
	case slotText:
		return m.Text, true
	case slotCoding:
		if m.needsUnicode() {
			return "2", true
		}
		return "0", true
	case slotUnicode:
		return strconv.FormatBool(m.needsUnicode()), true
	case slotValiditySeconds:
		return m.validity(time.Second)
	case slotValidityMinutes:
		return m.validity(time.Minute)
	case slotCallbackURL:
		return m.callbackURL, m.callbackURL != ""
	}
	return "", false
}

func (m *message) needsUnicode() bool { return sms.Measure(m.Text).Encoding == sms.UCS2 }

// validity is at least 1, since gateways read 0 as no limit.
func (m *message) validity(unit time.Duration) (string, bool) {
	return strconv.FormatInt(int64(max(m.Validity/unit, 1)), 10), m.Validity != 0
}

// value is a setting's text, cut at its placeholders.
type value []piece

// piece is either literal text or a placeholder.
type piece struct {
	literal string
	slot    slot
}

var placeholder = regexp.MustCompile(`\{\{\s*(\w*)\s*\}\}`)

func parseValue(key, text string) (value, error) {
	var v value
	start := 0
	for _, at := range placeholder.FindAllStringSubmatchIndex(text, -1) {
		name := slot(text[at[2]:at[3]])
		if !slices.Contains(slots, name) {
			return nil, bad(key, fmt.Sprintf("has the unknown placeholder {{%s}}; use one of %v", name, slots))
		}
		if at[0] > start {
			v = append(v, piece{literal: text[start:at[0]]})
		}
		v, start = append(v, piece{slot: name}), at[1]
	}
	if start < len(text) {
		v = append(v, piece{literal: text[start:]})
	}
	return v, nil
}

// render returns the text for a message, and false if a placeholder has no value.
func (v value) render(m *message) (string, bool) {
	if len(v) == 1 {
		return v[0].render(m)
	}
	var text strings.Builder
	for _, p := range v {
		part, ok := p.render(m)
		if !ok {
			return "", false
		}
		text.WriteString(part)
	}
	return text.String(), true
}

func (p piece) render(m *message) (string, bool) {
	if p.slot == "" {
		return p.literal, true
	}
	return m.fill(p.slot)
}

func (v value) uses(wanted ...slot) bool {
	return slices.ContainsFunc(v, func(p piece) bool { return slices.Contains(wanted, p.slot) })
}

// bare reports whether JSON takes the value as a number or a boolean, without quotes.
func (v value) bare() bool {
	return len(v) == 1 && v.uses(slotCoding, slotUnicode, slotValiditySeconds, slotValidityMinutes)
}
