package app

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"smsd/internal/dispatch"
	"smsd/internal/outbox"
	"smsd/internal/schedule"
	"smsd/internal/sms"
)

// Status is the report on the whole outbox, or on one campaign.
type Status struct {
	Time      sms.Instant `json:"time"`
	Simulated bool        `json:"simulated"`
	Progress
	Campaigns []*CampaignStatus `json:"campaigns"` // unfinished ones first, then the newest
	Providers []ProviderStatus  `json:"providers"`
	Daemons   []outbox.Daemon   `json:"daemons"`
	Attention []Advice          `json:"attention"`
}

// CampaignStatus is one campaign's part of the report.
type CampaignStatus struct {
	Name string `json:"name"`
	Progress
	Settings Settings    `json:"settings"`
	Created  sms.Instant `json:"created_at"`
}

// Progress describes a set of messages.
type Progress struct {
	Counts       Counts       `json:"counts"`
	Segments     int64        `json:"segments"` // that went out, or may have
	Cost         sms.Money    `json:"cost"`
	Rate         float64      `json:"rate"`          // messages a second
	SecondsLeft  *float64     `json:"seconds_left"`  // for those free to go, at that rate
	DeliveryRate *float64     `json:"delivery_rate"` // of those with a receipt, from 0 to 1
	OldestDue    sms.Instant  `json:"oldest_due_at"` // among those that no rule keeps back
	Waiting      []Waiting    `json:"waiting"`
	Errors       []ErrorCount `json:"errors"` // commonest first

	free int64
}

// Counts has an entry for each of the ten states.
type Counts map[sms.State]int64

func newCounts() Counts {
	counts := Counts{}
	for _, state := range sms.States {
		counts[state] = 0
	}
	return counts
}

// Total counts every message.
func (c Counts) Total() (n int64) {
	for _, count := range c {
		n += count
	}
	return n
}

// Unfinished counts the messages still in the queue.
func (c Counts) Unfinished() int64 { return c[sms.Queued] + c[sms.Sending] }

// Waiting counts queued messages that are kept back for one reason.
type Waiting struct {
	Reason   schedule.Wait `json:"reason"`
	Messages int64         `json:"messages"`
	Until    sms.Instant   `json:"until"` // when the first of them may go, if that is known
}

// ErrorCount counts messages that met one error. Those that are queued will be tried again.
type ErrorCount struct {
	State    sms.State `json:"state"`
	Reason   string    `json:"reason"`
	Messages int64     `json:"messages"`
}

// Status reports on one campaign, or on all if the name is empty. It needs no daemon.
func (a *App) Status(ctx context.Context, campaign string) (*Status, error) {
	shot, err := a.Store.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	r := reporter{shot: shot, only: campaign, campaigns: map[string]*CampaignStatus{}, scheduler: schedule.New(dispatch.Routes(a.Config), nil)}
	r.status = &Status{Time: shot.Now, Progress: newProgress(), Daemons: append([]outbox.Daemon{}, shot.Daemons...)}
	r.describeProviders(a.Config)
	r.countMessages()
	if campaign != "" && len(r.campaigns) == 0 {
		return nil, noCampaign(campaign)
	}
	r.status.finish()
	r.status.Campaigns = slices.AppendSeq([]*CampaignStatus{}, maps.Values(r.campaigns))
	for _, c := range r.status.Campaigns {
		c.finish()
	}
	slices.SortFunc(r.status.Campaigns, func(a, b *CampaignStatus) int {
		return cmp.Or(cmp.Compare(min(b.Counts.Unfinished(), 1), min(a.Counts.Unfinished(), 1)), cmp.Compare(b.Created, a.Created), cmp.Compare(a.Name, b.Name))
	})
	r.status.Attention = advise(r.status, campaign)
	return r.status, nil
}

type reporter struct {
	shot      *outbox.Snapshot
	only      string
	scheduler *schedule.Scheduler
	status    *Status
	campaigns map[string]*CampaignStatus
}

func newProgress() Progress {
	return Progress{Counts: newCounts(), Waiting: []Waiting{}, Errors: []ErrorCount{}}
}

// add applies a change to a campaign's figures and to the overall ones.
func (r *reporter) add(name string, change func(*Progress)) {
	if r.only != "" && name != r.only {
		return
	}
	if r.campaigns[name] == nil {
		stored := cmp.Or(r.shot.Campaigns[name], &sms.Campaign{Created: r.shot.Now})
		r.campaigns[name] = &CampaignStatus{Name: name, Progress: newProgress(), Settings: settingsOf(stored), Created: stored.Created}
	}
	change(&r.campaigns[name].Progress)
	change(&r.status.Progress)
}

func (r *reporter) countMessages() {
	for name := range r.shot.Campaigns {
		r.add(name, func(p *Progress) { p.Counts[sms.Sending] += int64(r.shot.Sending[name]) })
	}
	for _, total := range r.shot.Totals {
		r.add(total.Campaign, func(p *Progress) { p.addFinished(total) })
	}
	for _, lane := range r.shot.Lanes {
		r.countLane(lane, r.shot.Queued[lane.ID])
	}
	for _, rows := range r.shot.Unchecked {
		wait := schedule.Wait("")
		if campaign := r.shot.Campaigns[rows.Campaign]; campaign != nil && campaign.Paused != sms.NotPaused {
			wait = schedule.Paused
		}
		r.add(rows.Campaign, func(p *Progress) {
			if p.addQueued(rows.Messages, wait, 0); wait == "" {
				p.noteDue(rows.Oldest)
			}
		})
	}
	for _, daemon := range r.shot.Daemons {
		for name, rate := range daemon.Rates {
			r.add(name, func(p *Progress) { p.Rate += rate })
		}
	}
}

func (r *reporter) countLane(lane *sms.Lane, count outbox.LaneCount) {
	board, now := &r.shot.Board, r.shot.Now
	rule, until := r.scheduler.Rule(board, lane, now)
	routing, hold := r.scheduler.Routing(board, lane, now)
	r.add(lane.Campaign, func(p *Progress) {
		p.addError(sms.Queued, lane.Reason, count.Due+count.Later)
		if rule != "" && rule != schedule.OutsideHours {
			p.addQueued(count.Due+count.Later, rule, 0)
			return
		}
		if rule != "" {
			p.addQueued(count.Due, rule, until)
		} else if p.addQueued(count.Due, routing, hold.Until); count.Due > 0 {
			p.noteDue(lane.Head.Due)
		}
		if lane.Head.Due > now {
			until = lane.Head.Due
		}
		p.addQueued(count.Later, schedule.Delay(lane), until)
	})
}

func (p *Progress) addFinished(total outbox.Total) {
	p.Counts[total.State] += total.Messages
	p.Cost += total.Cost
	if !total.State.NeverSent() {
		p.addError(total.State, total.Reason, total.Messages)
		if total.State != sms.Failed {
			p.Segments += total.Segments
		}
	}
}

func (p *Progress) addQueued(n int64, wait schedule.Wait, until sms.Instant) {
	if p.Counts[sms.Queued] += n; wait == "" || n == 0 {
		p.free += n
		return
	}
	at := slices.IndexFunc(p.Waiting, func(w Waiting) bool { return w.Reason == wait })
	if at < 0 {
		at, p.Waiting = len(p.Waiting), append(p.Waiting, Waiting{Reason: wait, Until: sms.Never})
	}
	p.Waiting[at].Messages += n
	p.Waiting[at].Until = min(p.Waiting[at].Until, cmp.Or(until, sms.Never))
}

func (p *Progress) noteDue(due sms.Instant) { p.OldestDue = min(cmp.Or(p.OldestDue, sms.Never), due) }

func (p *Progress) addError(state sms.State, reason string, n int64) {
	if reason == "" || n == 0 {
		return
	}
	at := slices.IndexFunc(p.Errors, func(e ErrorCount) bool { return e.State == state && e.Reason == reason })
	if at < 0 {
		at, p.Errors = len(p.Errors), append(p.Errors, ErrorCount{State: state, Reason: reason})
	}
	p.Errors[at].Messages += n
}

func (p *Progress) finish() {
	if p.Counts.Unfinished() == 0 && p.Rate < 1 {
		p.Rate = 0
	}
	if p.Rate > 0 && p.free > 0 {
		p.SecondsLeft = new(float64(p.free) / p.Rate)
	}
	if receipts := p.Counts[sms.Delivered] + p.Counts[sms.Undelivered]; receipts > 0 {
		p.DeliveryRate = new(float64(p.Counts[sms.Delivered]) / float64(receipts))
	}
	slices.SortFunc(p.Waiting, func(a, b Waiting) int {
		return cmp.Or(cmp.Compare(b.Messages, a.Messages), cmp.Compare(a.Reason, b.Reason))
	})
	slices.SortFunc(p.Errors, func(a, b ErrorCount) int {
		return cmp.Or(cmp.Compare(b.Messages, a.Messages), cmp.Compare(a.Reason, b.Reason))
	})
}

// WaitingFor counts the queued messages kept back for a reason.
func (p *Progress) WaitingFor(reason schedule.Wait) int64 {
	if at := slices.IndexFunc(p.Waiting, func(w Waiting) bool { return w.Reason == reason }); at >= 0 {
		return p.Waiting[at].Messages
	}
	return 0
}
