package sms

import (
	"errors"
	"fmt"
	"strconv"
)

// ErrNoRegion matches the rejection of a number that lacks only a region.
var ErrNoRegion = errors.New("no country code and no region")

// Rejection says why a message cannot be queued.
type Rejection struct { //nolint:errname // the domain's word, which reports use too
	Field  string // the public name of the column at fault
	Reason string // short, stable and free of user data: reports group by it
	Detail string // the cause and the fix; it may quote a number, so it is never logged
}

func (r *Rejection) Error() string { return r.Field + ": " + r.Detail }

// Is lets errors.Is find ErrNoRegion.
func (r *Rejection) Is(target error) bool {
	return target == ErrNoRegion && r.Reason == ErrNoRegion.Error()
}

func reject(field, reason, format string, args ...any) error {
	return &Rejection{Field: field, Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

// quote shows the start of a user's value in an error.
func quote(value string) string {
	const most = 48
	shown := 0
	for i := range value {
		if shown++; shown > most {
			return strconv.Quote(value[:i]) + "..."
		}
	}
	return strconv.Quote(value)
}
