package sms

import "strings"

// gsmEscape comes before each code of the extension table.
const gsmEscape = 0x1B

// gsmBasic is the default alphabet of 3GPP TS 23.038, in the order of its codes.
var gsmBasic = []rune("@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞ\x1bÆæßÉ !\"#¤%&'()*+,-./0123456789:;<=>?" +
	"¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§¿abcdefghijklmnopqrstuvwxyzäöñüà")

var gsmExtension = map[byte]rune{
	0x0A: '\f', 0x14: '^', 0x28: '{', 0x29: '}', 0x2F: '\\', 0x3C: '[', 0x3D: '~', 0x3E: ']', 0x40: '|', 0x65: '€',
}

// gsmChar is a character's place in the alphabet. A foreign one has no septets.
type gsmChar struct{ code, septets byte }

var gsmChars = func() *['€' + 1]gsmChar {
	var chars ['€' + 1]gsmChar
	for code, r := range gsmBasic {
		chars[r] = gsmChar{byte(code), 1}
	}
	for code, r := range gsmExtension {
		chars[r] = gsmChar{code, 2}
	}
	chars[gsmEscape] = gsmChar{}
	return &chars
}()

func gsmCharOf(r rune) gsmChar {
	if int(r) < len(gsmChars) {
		return gsmChars[r]
	}
	return gsmChar{}
}

// EncodeGSM7 gives one septet in each byte. A foreign character becomes "?".
func EncodeGSM7(text string) []byte {
	septets := make([]byte, 0, len(text))
	for _, r := range text {
		switch char := gsmCharOf(r); char.septets {
		case 0:
			septets = append(septets, '?')
		case 1:
			septets = append(septets, char.code)
		default:
			septets = append(septets, gsmEscape, char.code)
		}
	}
	return septets
}

// DecodeGSM7 reads one septet from each byte. An unknown extension reads as
// its basic character, and a byte that is no septet as "?".
func DecodeGSM7(septets []byte) string {
	var text strings.Builder
	for i, code := range septets {
		switch {
		case code == gsmEscape:
		case int(code) >= len(gsmBasic):
			text.WriteByte('?')
		case i > 0 && septets[i-1] == gsmEscape && gsmExtension[code] != 0:
			text.WriteRune(gsmExtension[code])
		default:
			text.WriteRune(gsmBasic[code])
		}
	}
	return text.String()
}
