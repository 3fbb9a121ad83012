package smpp

import (
	"strings"

	"smsd/internal/provider/smpp/pdu"
	"smsd/internal/sms"
)

// personAt reads the number that a reply came from. One that cannot be made
// international is kept as it came.
func (s *Settings) personAt(source pdu.Address) sms.Phone {
	for _, reading := range readings(source, strings.TrimPrefix(s.CountryCode, "+")) {
		if phone, err := sms.InternationalPhone(reading); err == nil {
			return phone
		}
	}
	return sms.Phone(storable(source.Value))
}

// readings lists what an address may be with its country code, likeliest first.
// A national number is never taken for another country's.
func readings(source pdu.Address, countryCode string) []string {
	number := source.Value
	if strings.HasPrefix(number, "+") || strings.HasPrefix(number, "00") {
		return []string{number}
	}
	var atHome []string
	if countryCode != "" {
		atHome = []string{countryCode + strings.TrimPrefix(number, "0")}
	}
	switch {
	case source.TON == pdu.TONNational || strings.HasPrefix(number, "0"):
		return atHome
	case source.TON == pdu.TONInternational || strings.HasPrefix(number, countryCode):
		return append([]string{number}, atHome...)
	default:
		return append(atHome, number)
	}
}

// storable bounds an address and makes it valid text.
func storable(address string) string {
	return strings.ToValidUTF8(address[:min(len(address), maxAddressLength)], "")
}
