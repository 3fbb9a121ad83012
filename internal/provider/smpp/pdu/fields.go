package pdu

import (
	"bytes"
	"encoding/binary"
)

// fields reads a body from front to back. After the first fault it yields
// zeros, so that a parser checks err once, at its end.
type fields struct {
	rest []byte
	err  error
}

func (f *fields) take(n int) []byte {
	if n > len(f.rest) {
		f.rest, f.err = nil, ErrMalformed
		return nil
	}
	taken := f.rest[:n:n]
	f.rest = f.rest[n:]
	return taken
}

func (f *fields) octet() byte {
	if taken := f.take(1); len(taken) == 1 {
		return taken[0]
	}
	return 0
}

func (f *fields) uint16() uint16 { return uint16(f.octet())<<8 | uint16(f.octet()) }

func (f *fields) cString() string {
	text, rest, terminated := bytes.Cut(f.rest, []byte{0})
	if !terminated {
		f.err = ErrMalformed
	}
	f.rest = rest
	return string(text)
}

func (f *fields) address() Address {
	return Address{TON: f.octet(), NPI: f.octet(), Value: f.cString()}
}

// AppendID adds the body of most responses: one id, such as a message's.
func AppendID(out []byte, id string) []byte { return appendCString(out, id) }

// ParseID reads what AppendID wrote. Peers leave out the NUL, or the whole body.
func ParseID(body []byte) string {
	id, _, _ := bytes.Cut(body, []byte{0})
	return string(id)
}

func appendCString(out []byte, text string) []byte { return append(append(out, text...), 0) }

func appendAddress(out []byte, a Address) []byte {
	return appendCString(append(out, a.TON, a.NPI), a.Value)
}

func appendOption(out []byte, tag uint16, value []byte) []byte {
	out = binary.BigEndian.AppendUint16(out, tag)
	return append(binary.BigEndian.AppendUint16(out, uint16(len(value))), value...)
}
