package simulator

import (
	"errors"
	"sync"
	"time"
)

type noticeKind uint8

const (
	deliveredNotice noticeKind = iota
	undeliveredNotice
	replyNotice
)

// notice is a receipt or a reply on its way to the sender.
type notice struct {
	kind   noticeKind
	due    time.Time
	person string
	sender string
	id     messageID // of a receipt's message
	ref    string    // the sender's own id for that message
	text   string    // of a reply
}

const (
	courierWorkers = 256
	retryPause     = 100 * time.Millisecond
)

// errNoticeRefused means that offering a notice again would be useless.
var errNoticeRefused = errors.New("the sender refused the notice")

// courier offers notices to the sender, oldest first, until each is acknowledged.
type courier struct {
	carrier *Carrier
	deliver func(notice) error

	mu      sync.Mutex
	waiting []notice
	workers int
}

func newCourier(carrier *Carrier, deliver func(notice) error) *courier {
	return &courier{carrier: carrier, deliver: deliver}
}

// followUp sends what comes of a message: its receipts, if wanted, and perhaps
// a reply. It blocks only to offer an early receipt.
func (c *courier) followUp(m *Message, v verdict, b *Behaviour, wantsReceipt bool) {
	if !v.received {
		return
	}
	if b.Receipts && wantsReceipt {
		receipt := notice{due: time.Now().Add(b.ReceiptDelay), person: m.To, sender: m.From, id: v.id, ref: m.ID}
		if v.undelivered {
			receipt.kind = undeliveredNotice
		}
		copies := 1 + b.RepeatReceipts
		if b.EarlyReceipts && c.offer(receipt) {
			copies--
		}
		for range copies {
			c.queue(receipt)
		}
	}
	if v.stops {
		c.queue(notice{kind: replyNotice, person: m.To, sender: m.From, text: "STOP"})
	}
}

func (c *courier) queue(n notice) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiting = append(c.waiting, n)
	if c.workers < courierWorkers && c.carrier.running.Err() == nil {
		c.workers++
		c.carrier.goroutines.Go(c.work)
	}
}

func (c *courier) work() {
	for n, ok := c.next(); ok; n, ok = c.next() {
		c.carrier.sleep(time.Until(n.due))
		for c.carrier.running.Err() == nil && !c.offer(n) {
			c.carrier.sleep(retryPause)
		}
	}
}

// next takes the oldest notice, or retires the calling worker.
func (c *courier) next() (notice, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.waiting) == 0 || c.carrier.running.Err() != nil {
		c.workers--
		return notice{}, false
	}
	n := c.waiting[0]
	c.waiting = c.waiting[1:]
	return n, true
}

// offer makes one attempt, and reports whether the notice is done with.
func (c *courier) offer(n notice) bool {
	if err := c.deliver(n); err != nil {
		return errors.Is(err, errNoticeRefused)
	}
	c.carrier.count(func(s *Stats) {
		if n.kind == replyNotice {
			s.Replies++
		} else {
			s.Receipts++
		}
	})
	return true
}
