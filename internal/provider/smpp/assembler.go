package smpp

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"smsd/internal/provider/smpp/pdu"
	"smsd/internal/sms"
)

const (
	// partsWait is short because a part is not acknowledged while it waits, and
	// some SMSCs send the next only after that.
	partsWait    = 3 * time.Second
	maxHeldParts = 1024
)

// assembler joins the parts of long replies. Parts that stay without the rest
// are passed on marked, as in "[2/3] stop", so that none reads as a keyword.
type assembler struct {
	keep func(*delivery)

	mu      sync.Mutex
	partial map[longReply]*heldParts
	held    int
}

// longReply is what the parts of one reply have in common.
type longReply struct {
	envelope  sms.Reply
	coding    pdu.Coding
	reference uint16
	total     byte
}

type heldParts struct {
	octets  map[byte][]byte // by index
	tickets []ticket
	timer   *time.Timer
}

func newAssembler(keep func(*delivery)) *assembler {
	return &assembler{keep: keep, partial: map[longReply]*heldParts{}}
}

func (a *assembler) add(envelope sms.Reply, coding pdu.Coding, part pdu.Part, octets []byte, t ticket) {
	reply := longReply{envelope, coding, part.Reference, part.Total}
	a.mu.Lock()
	defer a.mu.Unlock()
	parts := a.partial[reply]
	if parts == nil {
		parts = &heldParts{octets: map[byte][]byte{}}
		parts.timer = time.AfterFunc(partsWait, func() {
			a.mu.Lock()
			defer a.mu.Unlock()
			if a.partial[reply] == parts {
				a.release(reply)
			}
		})
		a.partial[reply] = parts
	}
	parts.octets[part.Index] = slices.Clone(octets)
	parts.tickets = append(parts.tickets, t)
	if a.held++; len(parts.octets) == int(part.Total) || a.held > maxHeldParts {
		a.release(reply)
	}
}

// flush passes on everything that is waiting.
func (a *assembler) flush() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for reply := range a.partial {
		a.release(reply)
	}
}

func (a *assembler) release(reply longReply) {
	parts := a.partial[reply]
	delete(a.partial, reply)
	parts.timer.Stop()
	a.held -= len(parts.tickets)

	// Octets are joined before they are read, as phones cut characters in two.
	var whole []byte
	var marked []string
	for _, index := range slices.Sorted(maps.Keys(parts.octets)) {
		whole = append(whole, parts.octets[index]...)
		marked = append(marked, fmt.Sprintf("[%d/%d] %s", index, reply.total, reply.coding.Decode(parts.octets[index])))
	}
	joined := reply.envelope
	joined.Text = reply.coding.Decode(whole)
	if len(parts.octets) < int(reply.total) {
		joined.Text = strings.Join(marked, " ")
	}
	a.keep(&delivery{reply: &joined, tickets: parts.tickets})
}
