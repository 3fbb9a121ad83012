// Package pdu is the SMPP 3.4 wire protocol, for either end of a connection.
package pdu

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
)

// Command says what a PDU is.
type Command uint32

// The commands in use. Each has a Response, but for AlertNotification.
const (
	BindReceiver      Command = 0x01
	BindTransmitter   Command = 0x02
	SubmitSM          Command = 0x04
	DeliverSM         Command = 0x05
	Unbind            Command = 0x06
	BindTransceiver   Command = 0x09
	EnquireLink       Command = 0x15
	AlertNotification Command = 0x102
	DataSM            Command = 0x103

	// GenericNack is the response to a request that was not understood.
	GenericNack         = responseBit
	responseBit Command = 1 << 31
)

// Response is the command that answers c.
func (c Command) Response() Command { return c | responseBit }

// IsResponse tells an answer from a request.
func (c Command) IsResponse() bool { return c&responseBit != 0 }

// PDU is one request or response.
type PDU struct {
	Command  Command
	Status   Status
	Sequence uint32
	Body     []byte
}

const (
	headerLength = 16
	// maxLength leaves room for the largest message_payload and the fields around it.
	maxLength = 68 << 10
)

// ErrMalformed means that the peer's bytes are not valid SMPP.
var ErrMalformed = errors.New("the data is not valid SMPP")

// Append adds the PDU's wire form to out.
func (p PDU) Append(out []byte) []byte {
	for _, word := range [...]uint32{uint32(headerLength + len(p.Body)), uint32(p.Command), uint32(p.Status), p.Sequence} {
		out = binary.BigEndian.AppendUint32(out, word)
	}
	return append(out, p.Body...)
}

// Reader cuts a stream into PDUs.
type Reader struct {
	in *bufio.Reader
}

// NewReader buffers in.
func NewReader(in io.Reader) Reader { return Reader{bufio.NewReaderSize(in, maxLength)} }

// Read returns the next PDU. Its Body is valid only until the next Read.
func (r Reader) Read() (PDU, error) {
	header, err := r.in.Peek(headerLength)
	if err != nil {
		return PDU{}, err
	}
	length := binary.BigEndian.Uint32(header)
	if length < headerLength || length > maxLength {
		return PDU{}, ErrMalformed
	}
	whole, err := r.in.Peek(int(length))
	if err != nil {
		return PDU{}, err
	}
	_, err = r.in.Discard(len(whole))
	return PDU{
		Command:  Command(binary.BigEndian.Uint32(whole[4:])),
		Status:   Status(binary.BigEndian.Uint32(whole[8:])),
		Sequence: binary.BigEndian.Uint32(whole[12:]),
		Body:     whole[headerLength:len(whole):len(whole)],
	}, err
}
