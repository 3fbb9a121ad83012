package main

import (
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"smsd/internal/app"
	"smsd/internal/sms"
)

// parsed is a flag that one of the domain's parsers reads.
type parsed struct {
	kind string
	set  func(string) error
}

func (p parsed) String() string        { return "" }
func (p parsed) Type() string          { return p.kind }
func (p parsed) Set(text string) error { return p.set(text) }

func flagOf[T any](value *T, kind string, parse func(string) (T, error)) pflag.Value {
	return parsed{kind, func(text string) (err error) {
		*value, err = parse(text)
		return err
	}}
}

// optional leaves *value nil unless the flag is given. "none" gives the zero value.
func optional[T any](value **T, kind string, parse func(string) (T, error)) pflag.Value {
	return parsed{kind, func(text string) (err error) {
		if *value = new(T); text != "none" {
			**value, err = parse(text)
		}
		return err
	}}
}

func optionalBool(flags *pflag.FlagSet, value **bool, name, usage string) {
	flags.VarPF(optional(value, "bool", strconv.ParseBool), name, "", usage).NoOptDefVal = "true"
}

func addRegionFlag(flags *pflag.FlagSet, region *sms.Region) {
	flags.Var(flagOf(region, "code", sms.ParseRegion), "region", "country of numbers without a country code, such as GB")
}

func momentFlag(value *sms.Moment) pflag.Value {
	return flagOf(value, "time", func(text string) (sms.Moment, error) { return sms.ParseMoment(text, time.Now()) })
}

// checkTimes refuses an --expires that no message could meet.
func checkTimes(at, expires sms.Moment) error {
	now := time.Now()
	switch expiry := app.Expiry(expires, at.Time, now); {
	case expiry.IsZero():
		return nil
	case !expiry.After(now):
		return usagef("--expires %s has passed", localTime(sms.InstantOf(expiry)))
	case !expiry.After(at.Time):
		return usagef("--expires must be after --at")
	default:
		return nil
	}
}

// parseID tells a message's id from a phone number, which is longer or has other characters.
func parseID(text string) (id int64, ok bool) {
	id, err := strconv.ParseInt(text, 10, 64)
	return id, err == nil && id > 0 && !strings.HasPrefix(text, "+") && !strings.HasPrefix(text, "0")
}

func parseIDs(args []string) ([]int64, error) {
	ids := make([]int64, len(args))
	for i, arg := range args {
		var ok bool
		if ids[i], ok = parseID(arg); !ok {
			return nil, usagef("%q is not a message's id", arg)
		}
	}
	return ids, nil
}
