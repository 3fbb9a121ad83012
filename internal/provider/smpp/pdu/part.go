package pdu

// Part places one piece of a long text. It is zero for a text that is whole.
type Part struct {
	Reference uint16
	Total     byte
	Index     byte // from 1
}

const (
	elementPart     = 0x00
	elementWidePart = 0x08 // the same, with a 16-bit reference
)

// AppendHeader adds the user data header, which holds the low octet of the reference.
func (p Part) AppendHeader(out []byte) []byte {
	return append(out, 5, elementPart, 3, byte(p.Reference), p.Total, p.Index)
}

// Content separates a message's place in a long text from the text's octets.
// With packed, GSM-7 is unpacked to one septet an octet.
func (m *Message) Content(packed bool) (Part, []byte, error) {
	part, data := m.sar, fields{rest: m.Data}
	if m.Class&HasHeader != 0 {
		header := fields{rest: data.take(int(data.octet()))}
		for len(header.rest) > 0 {
			id := header.octet()
			element := fields{rest: header.take(int(header.octet()))}
			switch id {
			case elementPart:
				part = Part{uint16(element.octet()), element.octet(), element.octet()}
			case elementWidePart:
				part = Part{element.uint16(), element.octet(), element.octet()}
			}
		}
	}
	if part.Total < 2 || part.Index == 0 || part.Index > part.Total {
		part = Part{}
	}
	if packed && m.Coding.isGSM7() {
		return part, unpack(data.rest, len(m.Data)-len(data.rest)), data.err
	}
	return part, data.rest, data.err
}
