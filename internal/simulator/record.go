package simulator

import (
	"encoding/binary"
	"encoding/hex"
	"time"
)

// Message is one request as the carrier read it. Over SMPP, each part of a
// long text is a Message of its own.
type Message struct {
	ID             string // the sender's own id, if it gave one
	IdempotencyKey string
	To             string
	From           string
	Text           string
	Segments       int
	// Part counts from 1 among the Parts that share a Reference. All three are
	// zero for a text that came whole.
	Part, Parts, Reference int
}

// Arrival is a Message and what became of it.
type Arrival struct {
	Message
	At         time.Time
	Answer     Answer
	ProviderID string // the id that the carrier gave it, if any
	Received   bool   // this request put a text on the person's phone
}

// messageID is the carrier's name for a message. Zero is none.
type messageID uint64

func (id messageID) appendTo(text []byte) []byte {
	if id == 0 {
		return text
	}
	var octets [8]byte
	binary.BigEndian.PutUint64(octets[:], uint64(id))
	return hex.AppendEncode(text, octets[:])
}

func (id messageID) String() string { return string(id.appendTo(nil)) }

// record packs arrivals into blocks of bytes, so that a million of them cost
// the garbage collector nothing and growing never copies them.
type record struct {
	blocks [][]byte
}

const (
	blockSize     = 1 << 20
	entryOverhead = 128 // more than an entry's numbers and lengths can take
)

func (r *record) add(m *Message, at time.Duration, v *verdict) {
	size := entryOverhead + len(m.ID) + len(m.IdempotencyKey) + len(m.To) + len(m.From) + len(m.Text)
	last := len(r.blocks) - 1
	if last < 0 || cap(r.blocks[last])-len(r.blocks[last]) < size {
		r.blocks = append(r.blocks, make([]byte, 0, max(blockSize, size)))
		last++
	}
	var received int64
	if v.received {
		received = 1
	}
	block := r.blocks[last]
	for _, number := range [...]int64{
		int64(at), int64(v.answer), int64(v.id), received,
		int64(m.Segments), int64(m.Part), int64(m.Parts), int64(m.Reference),
	} {
		block = binary.AppendVarint(block, number)
	}
	for _, text := range [...]string{m.ID, m.IdempotencyKey, m.To, m.From, m.Text} {
		block = append(binary.AppendVarint(block, int64(len(text))), text...)
	}
	r.blocks[last] = block
}

// unpack appends the arrivals in one block, in the order that add wrote them.
func unpack(arrivals []Arrival, block []byte, start time.Time) []Arrival {
	texts, offset := string(block), 0
	number := func() int64 {
		value, width := binary.Varint(block[offset:])
		offset += width
		return value
	}
	text := func() string {
		length := int(number())
		offset += length
		return texts[offset-length : offset]
	}
	for offset < len(block) {
		arrivals = append(arrivals, Arrival{
			At:         start.Add(time.Duration(number())),
			Answer:     Answer(number()),
			ProviderID: messageID(number()).String(),
			Received:   number() == 1,
			Message: Message{
				Segments: int(number()), Part: int(number()), Parts: int(number()), Reference: int(number()),
				ID: text(), IdempotencyKey: text(), To: text(), From: text(), Text: text(),
			},
		})
	}
	return arrivals
}
