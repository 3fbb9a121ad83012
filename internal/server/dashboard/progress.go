package dashboard

import (
	"smsd/internal/app"
	"smsd/internal/schedule"
	"smsd/internal/sms"
)

// campaignView is a campaign's report, with what the pages work out from it.
type campaignView struct{ *app.CampaignStatus }

func viewsOf(campaigns []*app.CampaignStatus) []campaignView {
	views := make([]campaignView, len(campaigns))
	for i, c := range campaigns {
		views[i] = campaignView{c}
	}
	return views
}

// Phase is the one word that sums a campaign up.
func (c campaignView) Phase() string {
	left, waiting := c.Counts.Unfinished(), int64(0)
	for _, w := range c.Waiting {
		waiting += w.Messages
	}
	switch {
	case c.Settings.Paused != sms.NotPaused && (left > 0 || c.Counts.Total() == 0):
		return "paused"
	case c.Counts.Total() == 0:
		return "empty"
	case left == 0 && c.Counts[sms.Cancelled] > 0:
		return "cancelled"
	case left == 0:
		return "finished"
	case c.WaitingFor(schedule.Scheduled) == left:
		return "scheduled"
	case waiting == left:
		return "waiting"
	default:
		return "sending"
	}
}

func (c campaignView) Done() int64 { return c.Counts.Total() - c.Counts.Unfinished() }

// Troubled counts the messages that a person may want to retry.
func (c campaignView) Troubled() int64 { return c.Counts[sms.Failed] + c.Counts[sms.Unknown] }

// share is one state's part of a campaign. Start and Width are percentages, for its bar.
type share struct {
	State        sms.State
	Messages     int64
	Start, Width float64
}

var barOrder = []sms.State{
	sms.Delivered, sms.Sent, sms.Undelivered, sms.Failed, sms.Unknown, sms.Expired, sms.Suppressed, sms.Cancelled, sms.Sending, sms.Queued,
}

func (c campaignView) Shares() (shares []share) {
	start := 0.0
	for _, state := range barOrder {
		// Sending comes and goes by the moment, which would make the page jump.
		if n := c.Counts[state]; n > 0 || (state == sms.Sending && c.Phase() == "sending") {
			width := 100 * float64(n) / float64(c.Counts.Total())
			shares = append(shares, share{state, n, start, width})
			start += width
		}
	}
	return shares
}

// wentOut counts the messages that a provider accepted.
func wentOut(counts app.Counts) int64 {
	return counts[sms.Sent] + counts[sms.Delivered] + counts[sms.Undelivered]
}
