package sms

import (
	"fmt"
	"strings"
	"time"
)

// weekdays is a set with a bit for each time.Weekday. Days wrap round, so Sunday is also 7.
type weekdays uint8

const everyDay weekdays = 1<<7 - 1

func (w weekdays) has(d time.Weekday) bool { return w&(1<<(d%7)) != 0 }

// parseWeekdays reads days and ranges such as "Mon,Fri-Sun". Empty text is every day.
func parseWeekdays(text string) (weekdays, error) {
	if text == "" {
		return everyDay, nil
	}
	var days weekdays
	for item := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, firstOK := parseWeekday(from)
		last, lastOK := parseWeekday(to)
		if !firstOK || !lastOK {
			return 0, fmt.Errorf("%s is not a day or a range of days; write them like Mon-Fri or Mon,Wed,Sat", quote(item))
		}
		for d := first; d <= first+(last-first+7)%7; d++ {
			days |= 1 << (d % 7)
		}
	}
	return days, nil
}

// parseWeekday reads an English name, or its first three letters or more.
func parseWeekday(name string) (time.Weekday, bool) {
	name = strings.TrimSpace(name)
	for d := range time.Weekday(7) {
		if full := d.String(); len(name) >= 3 && strings.EqualFold(name, full[:min(len(name), len(full))]) {
			return d, true
		}
	}
	return 0, false
}

// String starts on Monday and joins runs of days.
func (w weekdays) String() string {
	name := func(d time.Weekday) string { return (d % 7).String()[:3] }
	var runs []string
	for d := time.Monday; d <= 7; d++ {
		if !w.has(d) {
			continue
		}
		first := d
		for d < 7 && w.has(d+1) {
			d++
		}
		if d == first {
			runs = append(runs, name(d))
		} else {
			runs = append(runs, name(first)+"-"+name(d))
		}
	}
	return strings.Join(runs, ",")
}
