package sms

import (
	"errors"
	"fmt"
	"strings"
)

// northAmerica is the calling code of the US, Canada and much of the Caribbean.
const northAmerica = "1"

// ParseRegion reads a two-letter country code in any case.
func ParseRegion(text string) (Region, error) {
	region := Region(strings.ToUpper(strings.TrimSpace(text)))
	switch {
	case region == "UK":
		return "", errors.New(`"UK" is not a region; the United Kingdom is "GB"`)
	case plans().byRegion[region] == nil:
		return "", fmt.Errorf("%s is not a region; use a two-letter country code such as US, GB or CN", quote(text))
	}
	return region, nil
}

// ParsePhone reads a mobile number as people write it. The region, which may be
// empty, is for numbers without a country code. An error is a *Rejection.
func ParsePhone(raw string, region Region) (Phone, error) {
	phone, _, err := parsePhone(raw, region)
	return phone, err
}

func parsePhone(raw string, region Region) (Phone, *plan, error) {
	dial, err := dialString(raw)
	if err != nil {
		return "", nil, err
	}
	home := plans().byRegion[region]
	if rest, ok := strings.CutPrefix(dial, "00"); ok && (home == nil || home.code == northAmerica) {
		dial = "+" + rest
	}
	if home == nil && dial[0] != '+' {
		return "", nil, rejectWithoutRegion(raw, dial)
	}
	n, ok := readNumber(dial, home)
	if !ok {
		return "", nil, rejectCountryCode(raw)
	}
	own, line := n.locate()
	if line != mobile {
		return "", nil, n.rejectAs(line, raw)
	}
	return n.phone(dial), own, nil
}

// InternationalPhone reads a number that a provider reports or that opts out:
// digits with a country code, the plus optional. It need only have a possible
// length, so that a STOP is not lost to a range newer than the numbering data.
func InternationalPhone(raw string) (Phone, error) {
	dial, err := dialString(raw)
	if err != nil {
		return "", err
	}
	n, ok := readInternational(strings.TrimPrefix(strings.TrimPrefix(dial, "+"), "00"))
	if !ok {
		return "", rejectCountryCode(raw)
	}
	if !n.possible() {
		return "", n.rejectAs(unassigned, raw)
	}
	return n.phone(dial), nil
}

// Digits is the number without its plus.
func (p Phone) Digits() string { return strings.TrimPrefix(string(p), "+") }

// Masked keeps only the ends of the number, for logs.
func (p Phone) Masked() string {
	if len(p) < 9 {
		return "***"
	}
	return string(p[:3] + "***" + p[len(p)-2:])
}

// readNumber reads a dial string. Only one with a plus can do without a home.
func readNumber(dial string, home *plan) (number, bool) {
	digits, international := strings.CutPrefix(dial, "+")
	if !international {
		return home.readDialled(digits)
	}
	n, ok := readInternational(digits)
	if !ok && home != nil {
		if rest, both := home.cutExit(digits); both { // as in +0044
			return readInternational(rest)
		}
	}
	return n, ok
}

// phone spells the number, without allocating when dial already does.
func (n number) phone(dial string) Phone {
	if dial == "+"+n.plan.code+n.national {
		return Phone(dial)
	}
	return Phone("+" + n.plan.code + n.national)
}

func (n number) possible() bool {
	own, _ := n.locate()
	return own.possible(n.national)
}

func (n number) rejectAs(line lineType, raw string) error {
	switch {
	case line == landline:
		return reject("phone", "landline", "%s is a landline; give a mobile number", quote(raw))
	case line == service:
		return reject("phone", "not a mobile", "%s is a service number, such as toll-free or premium rate; give a mobile number", quote(raw))
	case !n.possible():
		return reject("phone", "wrong length", "%s has the wrong number of digits for +%s; check it and its country code", quote(raw), n.plan.code)
	}
	return reject("phone", "invalid number", "%s is in no range that +%s uses; check it and its country code", quote(raw), n.plan.code)
}

func rejectCountryCode(raw string) error {
	return reject("phone", "unknown country code", "%s starts with no known country code; write it like +447400123456", quote(raw))
}

// rejectWithoutRegion tells a number that some region would mend from one that none would.
func rejectWithoutRegion(raw, digits string) error {
	for _, home := range plans().regional {
		if n, ok := home.readDialled(digits); ok {
			if _, line := n.locate(); line == mobile {
				return reject("phone", ErrNoRegion.Error(),
					"%s has no country code; start it with + and the code, or set the region (--region, or region under [messages])", quote(raw))
			}
		}
	}
	return reject("phone", "invalid number", "%s is not a mobile number in any country; check its digits", quote(raw))
}
