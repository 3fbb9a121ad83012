package sms

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// horizon is how far ahead common hours are sought: past every change of the clocks in a year.
const horizon = 380 * day

// Window is the local hours in which messages may go. The zero Window is always
// open. Hours that cross midnight belong to the day on which they start.
type Window struct {
	days       weekdays
	start, end time.Duration // on the wall clock, since midnight
}

var windowForm = lazyRegexp(`^(.*?)\s*(\d\d?:\d\d)\s*-\s*(\d\d?:\d\d)$`)

// ParseWindow reads "09:00-20:00", "Mon-Fri 09:00-20:00" or
// "Mon,Wed,Sat 22:00-06:00". Empty text is the zero Window.
func ParseWindow(text string) (Window, error) {
	plain := strings.TrimSpace(strings.Map(toASCII, text))
	if plain == "" {
		return Window{}, nil
	}
	parts := windowForm().FindStringSubmatch(plain)
	if parts == nil {
		return Window{}, fmt.Errorf(`%s is not a window; write it like "09:00-20:00" or "Mon-Fri 09:00-20:00"`, quote(text))
	}
	days, err := parseWeekdays(parts[1])
	if err != nil {
		return Window{}, err
	}
	start, startOK := parseClock(parts[2])
	end, endOK := parseClock(parts[3])
	if parts[3] == "24:00" {
		end, endOK = day, true
	}
	w := Window{days, start, end}
	switch {
	case !startOK || !endOK:
		return Window{}, fmt.Errorf("%s has a time that is not between 00:00 and 24:00", quote(text))
	case start == end:
		return Window{}, fmt.Errorf("%s ends when it starts; a whole day is 00:00-24:00", quote(text))
	case w == Window{everyDay, 0, day}:
		return Window{}, nil
	}
	return w, nil
}

// IsZero reports whether the window is always open.
func (w Window) IsZero() bool { return w == Window{} }

// String is what ParseWindow reads.
func (w Window) String() string {
	if w.IsZero() {
		return ""
	}
	clock := func(d time.Duration) string { return fmt.Sprintf("%02d:%02d", d/time.Hour, d%time.Hour/time.Minute) }
	hours := clock(w.start) + "-" + clock(w.end)
	if w.days == everyDay {
		return hours
	}
	return w.days.String() + " " + hours
}

// MarshalText writes String.
func (w Window) MarshalText() ([]byte, error) { return []byte(w.String()), nil }

// UnmarshalText reads as ParseWindow does.
func (w *Window) UnmarshalText(text []byte) error {
	parsed, err := ParseWindow(string(text))
	if err == nil {
		*w = parsed
	}
	return err
}

// At reports whether every zone allows sending at t, and when that next changes.
// The time is zero if it never does. Unknown zones keep a window shut, since
// any hour could be the wrong one.
func (w Window) At(t time.Time, zones Zones) (open bool, until time.Time) {
	if w.IsZero() {
		return true, time.Time{}
	}
	locations := zones.locations()
	if locations == nil {
		return false, time.Time{}
	}
	if opens := w.nextOpen(t, locations); !opens.Equal(t) {
		return false, opens
	}
	for _, location := range locations {
		if shuts := w.next(false, t, location); until.IsZero() || shuts.Before(until) {
			until = shuts
		}
	}
	return true, until
}

// Night reports whether it may be between 21:00 and 08:00 in any of the zones.
func Night(t time.Time, zones Zones) bool {
	daytime := Window{everyDay, 8 * time.Hour, 21 * time.Hour}
	locations := zones.locations()
	return locations == nil ||
		slices.ContainsFunc(locations, func(location *time.Location) bool { return !daytime.allows(t.In(location)) })
}

// nextOpen is the first instant from t on that every location allows, or zero.
func (w Window) nextOpen(t time.Time, locations []*time.Location) time.Time {
	for limit := t.Add(horizon); t.Before(limit); {
		from := t
		for _, location := range locations {
			t = w.next(true, t, location)
		}
		if t.Equal(from) {
			return t
		}
	}
	return time.Time{}
}

// next is the first instant from t on when the window is open, or shut, in one
// location. It steps between the window's edges and the changes of the clocks.
func (w Window) next(open bool, t time.Time, location *time.Location) time.Time {
	local := t.In(location)
	for w.allows(local) != open {
		now := wallClock(local)
		edge := local.Add(min(wallUntil(now, w.start), wallUntil(now, w.end)))
		if _, change := local.ZoneBounds(); change.After(local) && change.Before(edge) {
			edge = change
		}
		local = edge
	}
	return local.In(t.Location())
}

func (w Window) allows(local time.Time) bool {
	now, today := wallClock(local), local.Weekday()
	if w.start < w.end {
		return w.days.has(today) && w.start <= now && now < w.end
	}
	return w.days.has(today) && w.start <= now || w.days.has(today+6) && now < w.end
}

func wallClock(t time.Time) time.Duration {
	hour, minute, second := t.Clock()
	return time.Duration((hour*60+minute)*60+second)*time.Second + time.Duration(t.Nanosecond())
}

// wallUntil is how long a steady clock takes from now until it next shows then.
func wallUntil(now, then time.Duration) time.Duration { return day - (now-then+day)%day }
