package dispatch

import (
	"time"

	"smsd/internal/outbox"
	"smsd/internal/schedule"
	"smsd/internal/sms"
)

// lanesPerTurn keeps a turn short when there are many small lanes.
const lanesPerTurn = 64

// pull claims a row for each free worker that the rate allows, and returns a batch for each provider that got any.
func (d *Dispatcher) pull(tx *outbox.Tx) (pulled [][]*send) {
	if d.stopping || d.recovering {
		return nil
	}
	tx.Sync() // rows just rescheduled may be next
	due, _ := d.scheduler.Due(&d.view.Board, tx.Now)
	for _, g := range d.gates {
		g.update()
	}
	for _, g := range d.gates {
		p := puller{Dispatcher: d, tx: tx, gate: g, began: time.Now(), now: d.store.Now()}
		p.slots = g.slots(d.view.Providers[g.Name], p.now, d.commitLag.lead())
		if batch := p.pullFrom(due); len(batch) > 0 {
			pulled = append(pulled, batch)
		}
	}
	return pulled
}

// puller pulls for one provider in one turn.
type puller struct {
	*Dispatcher
	tx    *outbox.Tx
	gate  *gate
	slots *slots
	began time.Time // this host's clock at
	now   time.Time // this time of the database's
	sends []*send
}

func (p *puller) room() int { return p.slots.room(p.freeWorkers(p.gate)) }

func (p *puller) pullFrom(due []*sms.Lane) []*send {
	if p.room() == 0 {
		return nil
	}
	lanes := 0
	for pick := range p.scheduler.Picks(&p.view.Board, due, p.gate.route, p.tx.Now) {
		p.pullLane(pick)
		if lanes++; lanes == lanesPerTurn || p.room() == 0 {
			break
		}
	}
	p.tx.Book(p.gate.Name, p.slots.booking)
	return p.sends
}

func (p *puller) pullLane(pick schedule.Pick) {
	tx, campaign := p.tx, p.view.Campaigns[pick.Lane.Campaign]
	budget, closes := budgetOf(tx, campaign), p.scheduler.Closes(&p.view.Board, pick.Lane, tx.Now)
	var caps recipients
	var claimed []*outbox.Row
	tx.Pull(pick.Lane, min(pick.Limit, p.room()), func(rows []*outbox.Row) { caps = p.recipients(tx, campaign, rows) }, func(row *outbox.Row) bool {
		deadline := campaign.Deadline(row.Expires, row.Start)
		switch {
		case deadline <= tx.Now:
			tx.Finish(row, sms.Expired)
		case row.OptedOut && !campaign.Essential:
			row.Explain("opted out", "")
			tx.Finish(row, sms.Suppressed)
		case caps.freeAt(row.Phone) > tx.Now:
			row.Stage, row.Due = sms.Capped, caps.freeAt(row.Phone)
			tx.Requeue(row)
		default:
			segments := p.config.SegmentsAt(&p.gate.Provider, row.Phone, row.Sender, row.Content, row.Segments)
			cost, prepaid := p.gate.Price.Times(segments), sms.Money(0)
			if p.gate.Idempotent && row.Pinned != "" {
				cost, prepaid = 0, cost
			}
			if p.slots.room(1) == 0 || !p.afford(&budget, pick.Lane, cost) {
				return false
			}
			row.Cost, claimed = cost, append(claimed, row)
			caps.add(row.Phone)
			p.hand(&send{row: row, segments: segments, prepaid: prepaid, deadline: deadline, closes: closes, probe: pick.Probe})
		}
		return true
	})
	tx.Claim(claimed, p.gate.Name, p.lease.nextClaim())
	p.scheduler.Took(pick, len(claimed))
	if pick.Probe && len(claimed) > 0 {
		p.postponeProbes(pick.Lane)
	}
}

// hand gives a send its worker and its slot.
func (p *puller) hand(s *send) {
	s.gate, s.halts, s.pulled = p.gate, p.gate.haltsHeard, p.began
	s.slot = p.began.Add(p.slots.book(s.segments).Sub(p.now))
	p.gate.take(s)
	p.inHand++
	p.sends = append(p.sends, s)
}

// postponeProbes keeps every daemon from probing the same holds again too soon.
func (p *puller) postponeProbes(lane *sms.Lane) {
	for _, hold := range p.view.Holds {
		if hold.Covers(p.gate.Name, &lane.LaneKey) && hold.InForce(p.tx.Now) {
			wait := p.gate.cooldown
			if hold.Cause == sms.HeldByReceipts { // each of these probes is paid for
				wait = min(max(wait, p.tx.Now.Sub(hold.Since)), p.gate.maxCooldown)
			}
			hold.Until = p.tx.Now.Add(wait)
			p.tx.Hold(hold)
		}
	}
}
