package pdu

import "strings"

// Address is a sender or a recipient, with its type of number and numbering plan.
type Address struct {
	TON, NPI byte
	Value    string
}

// The types of number.
const (
	TONUnknown       = 0
	TONInternational = 1
	TONNational      = 2
	TONNetwork       = 3
	TONAlphanumeric  = 5
)

const (
	npiUnknown = 0
	npiE164    = 1

	maxShortCodeDigits = 8
)

// NewAddress picks the conventional type for a number, a short code or a name.
func NewAddress(text string) Address {
	digits, hasPlus := strings.CutPrefix(text, "+")
	switch {
	case digits == "":
		return Address{}
	case strings.ContainsFunc(digits, func(r rune) bool { return r < '0' || r > '9' }):
		return Address{TONAlphanumeric, npiUnknown, text}
	case !hasPlus && len(digits) <= maxShortCodeDigits:
		return Address{TONNetwork, npiUnknown, digits}
	case digits[0] == '0':
		return Address{TONUnknown, npiE164, digits}
	default:
		return Address{TONInternational, npiE164, digits}
	}
}

// String gives an international number its plus.
func (a Address) String() string {
	if a.TON == TONInternational && !strings.HasPrefix(a.Value, "+") {
		return "+" + a.Value
	}
	return a.Value
}
