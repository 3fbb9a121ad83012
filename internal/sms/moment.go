package sms

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
)

// Moment is a time that a person gave.
type Moment struct {
	Time time.Time
	Span time.Duration // set when the time was given as a span from now
}

// From counts a span from another reading of the present. It leaves a fixed time alone.
func (m Moment) From(now time.Time) Moment {
	if m.Span != 0 {
		m.Time = now.Add(m.Span)
	}
	return m
}

var errNotATime = errors.New(`is not a time; write it like "2027-03-04 09:30", "09:30", or a span such as "12h"`)

// momentForm finds a date, a time of day and an offset from UTC, in upper case.
var momentForm = lazyRegexp(`^(?:(.*?)(?:[ ,]+|T|日))??(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?|\d\d? ?[AP]M) ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$`)

// ParseMoment reads a date with or without a time, a time of day (its next
// occurrence) or a span from now. Without an offset it is in now's location.
// It refuses a date with two readings, and a time that the clocks skip.
func ParseMoment(text string, now time.Time) (Moment, error) {
	if len(text) > maxSpelling {
		return Moment{}, fmt.Errorf("%s %w", quote(text), errNotATime)
	}
	plain := strings.TrimSpace(strings.Map(toASCII, text))
	if plain != "" && strings.ContainsAny(plain[len(plain)-1:], "dhms") {
		if span, err := ParseSpan(plain); err == nil {
			return Moment{Time: now.Add(span), Span: span}, nil
		}
	}
	t, err := parseTime(strings.ToUpper(plain), now)
	if err != nil {
		return Moment{}, fmt.Errorf("%s %w", quote(text), err)
	}
	return Moment{Time: t}, nil
}

// parseTime gives errors that read on from the quoted text.
func parseTime(text string, now time.Time) (time.Time, error) {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, nil
	}
	if wall, err := time.Parse(time.DateTime, text); err == nil {
		return onWallClock(wall, now.Location())
	}
	dateText, clockText, offsetText := text, "0:00", ""
	if parts := momentForm().FindStringSubmatch(text); parts != nil {
		dateText, clockText, offsetText = parts[1], parts[2], parts[3]
	}
	clock, clockOK := parseClock(clockText)
	location, offsetOK := parseOffset(offsetText, now.Location())
	if text == "" || !clockOK || !offsetOK {
		return time.Time{}, errNotATime
	}
	if dateText == "" {
		return nextOnClock(clock, now.In(location))
	}
	dates := readingsOf(dateText)
	switch len(dates) {
	case 0:
		return time.Time{}, errNotATime
	case 1:
		return onWallClock(dates[0].Add(clock), location)
	}
	const long = "2 January 2006"
	return time.Time{}, fmt.Errorf("is ambiguous: it could be %s or %s; write the year first, as in %s",
		dates[0].Format(long), dates[1].Format(long), dates[0].Format(time.DateOnly))
}

// readingsOf lists every distinct date that text could mean.
func readingsOf(text string) []time.Time {
	fields := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,./-年月日", r) })
	if len(fields) == 4 {
		if _, ok := parseWeekday(fields[0]); ok {
			fields = fields[1:]
		}
	}
	text = strings.Join(fields, " ")
	layouts := []string{"2 1 2006", "1 2 2006", "2 1 06", "1 2 06", "06 1 2"}
	switch {
	case strings.ContainsFunc(text, unicode.IsLetter):
		layouts = []string{"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2 Jan 06", "2006 Jan 2"}
	case len(fields) > 0 && len(fields[0]) >= 4:
		layouts = []string{"2006 1 2"}
	}
	var dates []time.Time
	for _, layout := range layouts {
		if date, err := time.Parse(layout, text); err == nil && !slices.ContainsFunc(dates, date.Equal) {
			dates = append(dates, date)
		}
	}
	return dates
}

// parseClock reads a time of day as the span since midnight.
func parseClock(text string) (time.Duration, bool) {
	text = strings.ReplaceAll(text, " ", "")
	for _, layout := range []string{"15:04", "15:04:05", "3:04PM", "3:04:05PM", "3PM"} {
		if t, err := time.Parse(layout, text); err == nil {
			return wallClock(t), true
		}
	}
	return 0, false
}

func parseOffset(text string, local *time.Location) (*time.Location, bool) {
	switch text {
	case "":
		return local, true
	case "Z", "UTC", "GMT":
		return time.UTC, true
	}
	digits := strings.ReplaceAll(text, ":", "")
	t, err := time.Parse("-0700", digits[:3]+cmp.Or(digits[3:], "00"))
	_, offset := t.Zone()
	return time.FixedZone("", offset), err == nil
}

// nextOnClock is when a time of day next comes round.
func nextOnClock(clock time.Duration, now time.Time) (time.Time, error) {
	wall := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC).Add(clock)
	if clock <= wallClock(now) {
		wall = wall.Add(day)
	}
	return onWallClock(wall, now.Location())
}

// onWallClock is when the clocks of a location show what wall shows in UTC.
func onWallClock(wall time.Time, location *time.Location) (time.Time, error) {
	year, month, date := wall.Date()
	t := time.Date(year, month, date, wall.Hour(), wall.Minute(), wall.Second(), wall.Nanosecond(), location)
	if wallClock(t) != wallClock(wall) {
		return time.Time{}, fmt.Errorf("does not exist on %s in time zone %s, as the clocks go forward then; choose another time",
			wall.Format(time.DateOnly), location)
	}
	return t, nil
}
