package sms

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Rate is a count in a span of time. The zero Rate is unlimited.
type Rate struct {
	Count int
	Per   time.Duration
}

var rateUnits = map[string]time.Duration{
	"s": time.Second, "sec": time.Second, "second": time.Second,
	"m": time.Minute, "min": time.Minute, "minute": time.Minute,
	"h": time.Hour, "hour": time.Hour,
	"d": day, "day": day, "week": 7 * day,
}

// ParseRate reads "10/s", "600/m", "1/10s", "3/day", "3/24h" or "unlimited".
func ParseRate(text string) (Rate, error) {
	plain := strings.ToLower(strings.TrimSpace(text))
	if plain == "unlimited" {
		return Rate{}, nil
	}
	left, right, _ := strings.Cut(plain, "/")
	count, err := strconv.Atoi(strings.TrimSpace(left))
	per, named := rateUnits[strings.TrimSpace(right)]
	if err == nil && !named {
		per, err = ParseSpan(right)
	}
	if err != nil || count <= 0 || per <= 0 {
		return Rate{}, fmt.Errorf(`%s is not a rate; give a whole number above zero and a span, like "10/s", "1/10s" or "3/day", or "unlimited"`, quote(text))
	}
	return Rate{Count: count, Per: per}, nil
}

// Unlimited reports whether the rate sets no limit.
func (r Rate) Unlimited() bool { return r.Count == 0 }

// Interval is the time for one, rounded up so that the rate stays a ceiling. It is zero when unlimited.
func (r Rate) Interval() time.Duration {
	if r.Unlimited() {
		return 0
	}
	return (r.Per-1)/time.Duration(r.Count) + 1
}

// PerSecond is infinite when unlimited.
func (r Rate) PerSecond() float64 {
	if r.Unlimited() {
		return math.Inf(1)
	}
	return float64(r.Count) / r.Per.Seconds()
}

// String is what ParseRate reads.
func (r Rate) String() string {
	if r.Unlimited() {
		return "unlimited"
	}
	for _, name := range []string{"day", "h", "m", "s"} {
		switch unit := rateUnits[name]; {
		case r.Per == unit:
			return fmt.Sprintf("%d/%s", r.Count, name)
		case r.Per%unit == 0:
			return fmt.Sprintf("%d/%d%s", r.Count, r.Per/unit, name[:1])
		}
	}
	return fmt.Sprintf("%d/%s", r.Count, r.Per)
}
