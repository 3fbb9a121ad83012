package pdu

import (
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"smsd/internal/sms"
)

// Coding is a message's data_coding.
type Coding byte

// The codings that text is sent in.
const (
	GSM7 Coding = 0x00
	UCS2 Coding = 0x08
)

var utf16BE = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)

// CodingOf gives the data_coding for an alphabet.
func CodingOf(encoding sms.Encoding) Coding {
	if encoding == sms.UCS2 {
		return UCS2
	}
	return GSM7
}

// Values from 0x10 up are those of GSM 03.38, where two bits name the alphabet.
func (c Coding) isGSM7() bool { return c == GSM7 || c >= 0x10 && c&0x0C == 0 }
func (c Coding) isUCS2() bool { return c == UCS2 || c >= 0x10 && c < 0x80 && c&0x0C == 0x08 }

// SetText fills in Coding and Data, with a header if the text is a part.
func (m *Message) SetText(text string, coding Coding, part Part, packed bool) {
	m.Coding, m.Data, m.Class = coding, nil, m.Class&^HasHeader
	if part != (Part{}) {
		m.Data, m.Class = part.AppendHeader(nil), m.Class|HasHeader
	}
	switch {
	case coding == UCS2:
		octets, _ := utf16BE.NewEncoder().Bytes([]byte(text)) // UTF-16 can hold any text
		m.Data = append(m.Data, octets...)
	case packed:
		m.Data = appendPacked(m.Data, sms.EncodeGSM7(text))
	case m.Data == nil:
		m.Data = sms.EncodeGSM7(text)
	default:
		m.Data = append(m.Data, sms.EncodeGSM7(text)...)
	}
}

// Decode reads the octets that Message.Content gave. Any coding but GSM-7 and
// UCS-2 is read as Latin-1, which includes ASCII.
func (c Coding) Decode(octets []byte) string {
	if c.isGSM7() {
		return sms.DecodeGSM7(octets)
	}
	decoder := charmap.ISO8859_1.NewDecoder()
	if c.isUCS2() {
		decoder = utf16BE.NewDecoder()
	}
	text, _ := decoder.Bytes(octets) // bad octets become U+FFFD
	return string(text)
}
