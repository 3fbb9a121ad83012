package sms

import (
	"math"
	"testing"
	"time"
)

func TestRate(t *testing.T) {
	for _, c := range []struct {
		text, shown string
		interval    time.Duration
		perSecond   float64
	}{
		{"3/s", "3/s", 333_333_334, 3},
		{"600 / Min", "600/m", 100 * time.Millisecond, 10},
		{"1/10s", "1/10s", 10 * time.Second, 0.1},
		{"1/500ms", "1/500ms", 500 * time.Millisecond, 2},
		{"3/24h", "3/day", 8 * time.Hour, 3.0 / 86400},
		{"7/week", "7/7d", 24 * time.Hour, 1.0 / 86400},
		{"unlimited", "unlimited", 0, math.Inf(1)},
	} {
		got, err := ParseRate(c.text)
		again, _ := ParseRate(c.shown)
		if err != nil || again != got || got.String() != c.shown || got.Interval() != c.interval || got.PerSecond() != c.perSecond {
			t.Errorf("%q: %s, one in %s, %g a second, %v", c.text, got, got.Interval(), got.PerSecond(), err)
		}
	}
	for _, text := range []string{"", "10", "0/s", "-1/s", "0.5/s", "1/0s", "1/fortnight"} {
		_, err := ParseRate(text)
		wantError(t, text, err, "not a rate")
	}
}
