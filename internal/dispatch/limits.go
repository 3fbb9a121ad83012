package dispatch

import (
	"slices"
	"time"

	"smsd/internal/outbox"
	"smsd/internal/sms"
)

// budget is what a campaign has spent, and what sends in flight may add.
type budget struct {
	campaign        *sms.Campaign
	spent, inFlight sms.Money
}

func budgetOf(tx *outbox.Tx, campaign *sms.Campaign) budget {
	b := budget{campaign: campaign}
	if campaign.Budget > 0 {
		b.spent, b.inFlight = tx.Spending(campaign.Name)
	}
	return b
}

// afford reserves a cost, or pauses the campaign before it passes its budget.
func (p *puller) afford(b *budget, lane *sms.Lane, cost sms.Money) bool {
	switch limit := b.campaign.Budget; {
	case limit == 0 || b.spent+b.inFlight+cost <= limit:
		b.inFlight += cost
		return true
	case b.spent+cost <= limit: // it fits if a send in flight fails
		p.scheduler.Rest(lane, p.tx.Now.Add(inFlightRecheck))
	default:
		b.campaign.Paused = sms.PausedByBudget
		p.tx.SaveCampaign(b.campaign)
	}
	return false
}

// recipients holds what people have been sent within the period of the cap.
type recipients struct {
	limit sms.Rate
	now   sms.Instant
	sent  map[sms.Phone][]sms.Instant // when each send stops counting; nil without a cap
}

// inFlightRecheck is how long a send in flight counts before it is looked at again: it may yet fail.
const inFlightRecheck = time.Second

func (d *Dispatcher) recipients(tx *outbox.Tx, campaign *sms.Campaign, rows []*outbox.Row) recipients {
	r, exempt := recipients{limit: d.config.Messages.Cap, now: tx.Now}, d.config.Messages.CapExempt
	if r.limit.Unlimited() || slices.Contains(exempt, campaign.Name) {
		return r
	}
	r.sent = map[sms.Phone][]sms.Instant{}
	for _, recent := range tx.RecentSends(rows, tx.Now.Add(-r.limit.Per), &d.texted) {
		switch {
		case slices.Contains(exempt, recent.Campaign):
		case recent.At == 0:
			r.add(recent.Phone)
		default:
			r.sent[recent.Phone] = append(r.sent[recent.Phone], recent.At.Add(r.limit.Per))
		}
	}
	return r
}

func (r recipients) add(phone sms.Phone) {
	if r.sent != nil {
		r.sent[phone] = append(r.sent[phone], r.now.Add(inFlightRecheck))
	}
}

// freeAt is when the recipient may next be sent a message.
func (r recipients) freeAt(phone sms.Phone) sms.Instant {
	ends := r.sent[phone]
	if len(ends) == 0 || len(ends) < r.limit.Count {
		return 0
	}
	slices.Sort(ends)
	return ends[len(ends)-r.limit.Count]
}
