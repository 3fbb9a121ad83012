package sms

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

const (
	newYork    Zones = "America/New_York"
	losAngeles Zones = "America/Los_Angeles"
)

func instant(t *testing.T, text string) time.Time {
	t.Helper()
	if text == "" {
		return time.Time{}
	}
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return at
}

func mustWindow(t *testing.T, text string) Window {
	t.Helper()
	var w Window
	if err := w.UnmarshalText([]byte(text)); err != nil {
		t.Fatal(err)
	}
	return w
}

func TestParseWindow(t *testing.T) {
	for text, want := range map[string]string{
		"9:00 – 20:00":              "09:00-20:00",
		"monday-FRI 09:00-20:00":    "Mon-Fri 09:00-20:00",
		"Mon, Wed, Sat 22:00-06:00": "Mon,Wed,Sat 22:00-06:00",
		"Sat-Mon 00:00-24:00":       "Mon,Sat-Sun 00:00-24:00",
		"Mon-Sun 00:00-24:00":       "",
	} {
		w := mustWindow(t, text)
		if got, _ := w.MarshalText(); string(got) != want || mustWindow(t, want) != w || w.IsZero() != (want == "") {
			t.Errorf("%q reads as %q, want %q", text, got, want)
		}
	}
	for text, cause := range map[string]string{
		"9-5": "not a window", "09:00-25:00": "between", "09:60-20:00": "between", "09:00-09:00": "ends when it starts",
		"Mo-Fr 09:00-20:00": "not a day", "09:00-12:00,14:00-18:00": "not a day",
	} {
		_, err := ParseWindow(text)
		wantError(t, text, err, cause)
	}
}

func TestWindowAt(t *testing.T) {
	for _, c := range []struct {
		name, window string
		zones        Zones
		now          string
		open         bool
		until        string
	}{
		{"opens on the minute", "09:00-21:00", newYork, "2027-01-15T14:00:00Z", true, "2027-01-16T02:00:00Z"},
		{"shuts on the minute", "09:00-21:00", newYork, "2027-01-16T02:00:00Z", false, "2027-01-16T14:00:00Z"},
		{"the west waits", "09:00-21:00", losAngeles, "2027-01-15T14:00:00Z", false, "2027-01-15T17:00:00Z"},
		{"the last zone opens it", "09:00-21:00", losAngeles + "," + newYork, "2027-01-15T14:00:00Z", false, "2027-01-15T17:00:00Z"},
		{"the first zone shuts it", "09:00-21:00", losAngeles + "," + newYork, "2027-01-15T17:00:00Z", true, "2027-01-16T02:00:00Z"},
		{"over a weekend", "Mon-Fri 09:00-20:00", "UTC", "2027-01-15T20:00:00Z", false, "2027-01-18T09:00:00Z"},
		{"Friday night runs into Saturday", "Fri 22:00-06:00", "UTC", "2027-01-16T01:00:00Z", true, "2027-01-16T06:00:00Z"},
		{"Friday morning is Thursday night", "Fri 22:00-06:00", "UTC", "2027-01-15T01:00:00Z", false, "2027-01-15T22:00:00Z"},
		{"ends at midnight", "18:00-00:00", "UTC", "2027-01-15T23:59:59Z", true, "2027-01-16T00:00:00Z"},
		{"whole days join up", "Mon-Fri 00:00-24:00", "UTC", "2027-01-11T00:00:00Z", true, "2027-01-16T00:00:00Z"},
		{"clocks go forward", "09:00-20:00", newYork, "2027-03-14T02:00:00Z", false, "2027-03-14T13:00:00Z"},
		{"clocks go back", "09:00-20:00", newYork, "2027-11-07T02:00:00Z", false, "2027-11-07T14:00:00Z"},
		{"the start is skipped", "02:30-05:00", newYork, "2027-03-14T05:00:00Z", false, "2027-03-14T07:00:00Z"},
		{"all of it is skipped", "Sun 02:00-03:00", newYork, "2027-03-14T05:00:00Z", false, "2027-03-21T06:00:00Z"},
		{"the end comes twice", "22:00-01:30", newYork, "2027-11-07T05:45:00Z", false, "2027-11-07T06:00:00Z"},
		{"common hours only in summer", "09:00-10:00", "Africa/Lagos,Europe/London", "2027-01-15T00:00:00Z", false, "2027-03-28T08:00:00Z"},
		{"no common hours", "09:00-17:00", newYork + ",Asia/Shanghai", "2027-01-15T00:00:00Z", false, ""},
		{"no zone", "09:00-20:00", "", "2027-01-15T12:00:00Z", false, ""},
		{"an unknown zone", "09:00-20:00", "Etc/Unknown,UTC", "2027-01-15T12:00:00Z", false, ""},
		{"no window", "", "", "2027-01-15T03:00:00Z", true, ""},
	} {
		open, until := mustWindow(t, c.window).At(instant(t, c.now), c.zones)
		if open != c.open || !until.Equal(instant(t, c.until)) {
			t.Errorf("%s: %t until %s; want %t until %s", c.name, open, until, c.open, c.until)
		}
	}
}

func TestWindowChangesExactlyWhenItSays(t *testing.T) {
	const step = 15 * time.Minute
	random := rand.New(rand.NewPCG(3, 4))
	zones := []Zones{newYork, "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu", "America/Phoenix," + losAngeles}
	// Days before changes of the clocks, and before the end of a leap year.
	starts := []string{"2027-03-12", "2027-04-01", "2027-09-03", "2027-10-01", "2027-11-05", "2028-12-29"}
	for range 1000 {
		from := random.IntN(24)
		w := mustWindow(t, fmt.Sprintf("%s %d:30-%d:00", weekdays(1+random.IntN(127)), from, (from+3+random.IntN(21))%24))
		zone := zones[random.IntN(len(zones))]
		now := instant(t, starts[random.IntN(len(starts))]+"T00:00:00Z").Add(step * time.Duration(random.IntN(300)))
		open, until := w.At(now, zone)
		if !until.After(now) {
			t.Fatalf("%s in %s at %s: until %s", w, zone, now, until)
		}
		for at := now; !at.After(until); at = at.Add(step) {
			all := true
			for _, location := range zone.locations() {
				all = all && w.allows(at.In(location))
			}
			if (all == open) != at.Before(until) {
				t.Fatalf("%s in %s at %s: %t until %s, but %t at %s", w, zone, now, open, until, all, at)
			}
		}
	}
}

func TestNight(t *testing.T) {
	for zones, want := range map[Zones]bool{newYork: false, losAngeles: true, losAngeles + "," + newYork: true, "Asia/Shanghai": true, "": true} {
		if got := Night(instant(t, "2027-01-15T13:00:00Z"), zones); got != want {
			t.Errorf("%q: %t", zones, got)
		}
	}
}
