package sms

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"
)

const day = 24 * time.Hour

var spanForm = lazyRegexp(`^\+?(?:([\d.]+)d)?([\d.].*)?$`)

// ParseSpan reads a Go duration of zero or more, which may start with days: "90s", "30d", "1d12h".
func ParseSpan(text string) (time.Duration, error) {
	parts := spanForm().FindStringSubmatch(strings.Join(strings.Fields(text), ""))
	if parts != nil && parts[1]+parts[2] != "" {
		daysAsHours, daysErr := time.ParseDuration(cmp.Or(parts[1], "0") + "h")
		rest, restErr := time.ParseDuration(cmp.Or(parts[2], "0"))
		if daysErr == nil && restErr == nil && daysAsHours <= (math.MaxInt64-rest)/24 {
			return 24*daysAsHours + rest, nil
		}
	}
	return 0, fmt.Errorf("%s is not a span of time; write it like 90s, 15m, 12h or 30d", quote(text))
}
