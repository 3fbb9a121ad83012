package sms

import (
	"encoding/json"
	"time"
)

// Instant is a time in milliseconds since 1970, as the tables hold it. Zero means none.
type Instant int64

// Never comes after every other Instant.
const Never Instant = 1 << 62

// InstantOf rounds t down to a millisecond.
func InstantOf(t time.Time) Instant {
	if t.IsZero() {
		return 0
	}
	return Instant(t.UnixMilli())
}

// Time gives the zero time for zero and for Never.
func (i Instant) Time() time.Time {
	if i == 0 || i == Never {
		return time.Time{}
	}
	return time.UnixMilli(int64(i))
}

// Add moves the instant by d.
func (i Instant) Add(d time.Duration) Instant { return i + Instant(d.Milliseconds()) }

// Sub is the time from earlier to i.
func (i Instant) Sub(earlier Instant) time.Duration {
	return time.Duration(i-earlier) * time.Millisecond
}

// String is RFC 3339 in UTC, or empty for none.
func (i Instant) String() string {
	if i.Time().IsZero() {
		return ""
	}
	return i.Time().UTC().Format("2006-01-02T15:04:05.000Z")
}

// MarshalJSON writes RFC 3339, or null for none.
func (i Instant) MarshalJSON() ([]byte, error) {
	if i.Time().IsZero() {
		return []byte("null"), nil
	}
	return json.Marshal(i.String())
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (i *Instant) UnmarshalJSON(data []byte) error {
	var t time.Time
	err := t.UnmarshalJSON(data)
	*i = InstantOf(t)
	return err
}
