package sms

import (
	"fmt"
	"math"
	"math/big"
	"strings"
)

// Money is an exact amount in millionths of the operator's currency.
type Money int64

const moneyUnit = 1_000_000

var moneyForm = lazyRegexp(`^(\d{1,30}(\.\d{0,30})?|\.\d{1,30})([eE][+-]?\d\d?)?$`)

// ParseMoney reads an amount of zero or more, such as "0.0079". It never rounds.
func ParseMoney(text string) (Money, error) {
	text = strings.TrimSpace(text)
	if !moneyForm().MatchString(text) {
		return 0, fmt.Errorf("%s is not an amount; write it like 12.50, with no sign, currency or comma", quote(text))
	}
	amount, _ := new(big.Rat).SetString(text) // the form is a subset of what it reads
	amount.Mul(amount, big.NewRat(moneyUnit, 1))
	switch {
	case !amount.IsInt():
		return 0, fmt.Errorf("%s has more than six decimal places", quote(text))
	case !amount.Num().IsInt64():
		return 0, fmt.Errorf("%s is too large an amount", quote(text))
	}
	return Money(amount.Num().Int64()), nil
}

// String has two decimal places, or as many more as it takes to be exact.
func (m Money) String() string {
	text := big.NewRat(int64(m), moneyUnit).FloatString(6)
	cents := len(text) - 4
	return text[:cents] + strings.TrimRight(text[cents:], "0")
}

// Times multiplies. It stops at the largest amount, so an overflow cannot slip under a budget.
func (m Money) Times(n int) Money {
	product := m * Money(n)
	if n != 0 && product/Money(n) != m {
		return math.MaxInt64
	}
	return product
}

// MarshalJSON writes an exact decimal number.
func (m Money) MarshalJSON() ([]byte, error) {
	return []byte(strings.TrimSuffix(strings.TrimRight(m.String(), "0"), ".")), nil
}

// UnmarshalJSON reads a number without passing it through a float.
func (m *Money) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	amount, err := ParseMoney(strings.Trim(string(data), `"`))
	if err == nil {
		*m = amount
	}
	return err
}
