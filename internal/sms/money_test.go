package sms

import (
	"encoding/json"
	"math"
	"testing"
)

func TestMoney(t *testing.T) {
	for _, c := range []struct {
		text        string
		amount      Money
		shown, json string
	}{
		{"0", 0, "0.00", "0"},
		{"0.0079", 7900, "0.0079", "0.0079"},
		{"7.9e-05", 79, "0.000079", "0.000079"},
		{" .5", 500_000, "0.50", "0.5"},
		{"0100", 100_000_000, "100.00", "100"},
		{"9223372036854.775807", math.MaxInt64, "9223372036854.775807", "9223372036854.775807"},
	} {
		got, err := ParseMoney(c.text)
		encoded, _ := json.Marshal(got)
		var decoded Money
		if json.Unmarshal(encoded, &decoded) != nil || err != nil || got != c.amount || decoded != got || got.String() != c.shown || string(encoded) != c.json {
			t.Errorf("%q: %s, %v; JSON %s reads as %s", c.text, got, err, encoded, decoded)
		}
	}
	for text, cause := range map[string]string{
		"": "not an amount", "-1": "not an amount", "$5": "not an amount", "1,50": "not an amount", "1e999999": "not an amount",
		"0.0000001": "six decimal places", "1e13": "too large",
	} {
		_, err := ParseMoney(text)
		wantError(t, text, err, cause)
	}
	if exact, huge := Money(7900).Times(3), Money(1<<62).Times(4); exact != 23700 || huge != math.MaxInt64 {
		t.Errorf("products %s and %s", exact, huge)
	}
}
