package sms

import (
	"cmp"
	"errors"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// DefaultMaxSegments is the limit of a Checker that sets none.
const DefaultMaxSegments = 10

// The limits of a message's fields. Lengths are in characters.
const (
	maxCampaign = 100
	maxSender   = 32
	maxRef      = 255
	maxPriority = 1_000_000
)

// The times that MySQL's TIMESTAMP can hold.
var (
	firstTime = time.Unix(1, 0)
	endOfTime = time.Date(2038, time.January, 19, 0, 0, 0, 0, time.UTC)
)

// Checker is the one check that every way in shares. It is safe for concurrent use.
type Checker struct {
	Region      Region // for numbers without a country code; may be empty
	MaxSegments int
	Templates   []Approved
}

// Approved is a template that a provider has approved.
type Approved struct {
	Name string
	Text *Template
}

// Check turns a draft into a message, or returns a *Rejection. That matches
// ErrNoRegion only when nothing else is wrong.
func (c Checker) Check(draft Draft) (Message, error) {
	phone, own, phoneErr := parsePhone(draft.Phone, c.Region)
	if phoneErr != nil && !errors.Is(phoneErr, ErrNoRegion) {
		return Message{}, phoneErr
	}
	segments, contentErr := c.checkContent(draft.Content)
	campaign, campaignErr := CheckCampaign(draft.Campaign)
	sender, timezone := strings.TrimSpace(draft.Sender), strings.TrimSpace(draft.Timezone)
	err := cmp.Or(
		contentErr,
		campaignErr,
		checkName("sender", sender, maxSender),
		checkField("ref", draft.Ref, maxRef),
		checkPriority(draft.Priority),
		checkTimezone(timezone),
		checkTimes(draft.SendAt, draft.ExpiresAt),
		phoneErr,
	)
	if err != nil {
		return Message{}, err
	}
	zones := Zones(timezone)
	if zones == "" {
		zones = own.zonesOf(phone)
	}
	return Message{
		Phone: phone, Content: draft.Content, Campaign: campaign, Priority: draft.Priority,
		SendAt: draft.SendAt, ExpiresAt: draft.ExpiresAt, Sender: sender, Ref: draft.Ref, Timezone: timezone,
		Country: own.region, Zones: zones, Template: c.templateOf(draft.Content), Segments: segments,
	}, nil
}

// CheckCampaign trims a campaign's name, and gives DefaultCampaign for none.
func CheckCampaign(name string) (string, error) {
	name = cmp.Or(strings.TrimSpace(name), DefaultCampaign)
	if err := checkName("campaign", name, maxCampaign); err != nil {
		return "", err
	}
	return name, nil
}

func (c Checker) checkContent(text string) (segments int, err error) {
	limit := cmp.Or(c.MaxSegments, DefaultMaxSegments)
	if len(text)/maxSegmentBytes > limit {
		return 0, reject("content", "text too long",
			"the text has %d bytes, more than the limit of %d segments can hold; shorten it or raise max_segments", len(text), limit)
	}
	if !strings.ContainsFunc(text, visible) {
		return 0, reject("content", "no text", "the text is empty")
	}
	size := Measure(text)
	if size.Encoding == UCS2 { // GSM-7 has no room for damage
		if err := checkIntact("content", text); err != nil {
			return 0, err
		}
	}
	if size.Segments > limit {
		return 0, reject("content", "text too long",
			"the text takes %d segments and the limit is %d; shorten it or raise max_segments", size.Segments, limit)
	}
	return size.Segments, nil
}

func visible(r rune) bool {
	return !unicode.IsSpace(r) && (r <= unicode.MaxASCII || !unicode.Is(unicode.Cf, r))
}

// checkIntact refuses the marks that a wrong character encoding leaves.
func checkIntact(field, text string) error {
	for _, r := range text {
		switch r {
		case utf8.RuneError:
			return reject(field, "garbled "+field, "it has bytes that are not UTF-8, or the U+FFFD that replaces them; save it again as UTF-8")
		case 0:
			return reject(field, "garbled "+field, "it has a NUL character; save it again as UTF-8")
		}
	}
	return nil
}

func checkField(field, value string, limit int) error {
	if len(value) > limit && (len(value) > limit*utf8.UTFMax || utf8.RuneCountInString(value) > limit) {
		return reject(field, field+" too long", "%s is longer than %d characters; shorten it", quote(value), limit)
	}
	return checkIntact(field, value)
}

func checkName(field, value string, limit int) error {
	if err := checkField(field, value, limit); err != nil {
		return err
	}
	if strings.ContainsFunc(value, unicode.IsControl) {
		return reject(field, "control character in "+field, "%s has a control character; remove it", quote(value))
	}
	return nil
}

func checkPriority(priority int) error {
	if priority < -maxPriority || priority > maxPriority {
		return reject("priority", "priority out of range", "%d is not between %d and %d", priority, -maxPriority, maxPriority)
	}
	return nil
}

func checkTimezone(name string) error {
	if name != "" && loadZone(name) == nil {
		return reject("timezone", "unknown time zone", "%s is not a time zone; use an IANA name such as America/New_York", quote(name))
	}
	return nil
}

func checkTimes(sendAt, expiresAt time.Time) error {
	if err := cmp.Or(checkTime("send_at", sendAt), checkTime("expires_at", expiresAt)); err != nil {
		return err
	}
	if !expiresAt.IsZero() && !expiresAt.After(sendAt) {
		return reject("expires_at", "expires before it is due", "%s is not after send_at, %s, so the message could never go",
			expiresAt.Format(time.RFC3339), sendAt.Format(time.RFC3339))
	}
	return nil
}

func checkTime(field string, t time.Time) error {
	if !t.IsZero() && (t.Before(firstTime) || !t.Before(endOfTime)) {
		return reject(field, field+" out of range", "%s is not after 1970-01-01 and before %s; check the year",
			t.Format(time.RFC3339), endOfTime.Format(time.DateOnly))
	}
	return nil
}

// templateOf names the matching template with the most fixed text; the first wins a tie.
func (c Checker) templateOf(text string) string {
	name, most := "", -1
	for _, approved := range c.Templates {
		if approved.Text.fixedBytes <= most {
			continue
		}
		if _, ok := approved.Text.Match(text); ok {
			name, most = approved.Name, approved.Text.fixedBytes
		}
	}
	return name
}
