package dashboard

import "smsd/internal/app"

const (
	overviewCampaigns = 8
	overviewAdvice    = 6
)

// capped is the start of a list, and how much of it is left out.
type capped[T any] struct {
	Items []T
	More  int
}

func firstOf[T any](items []T, most int) capped[T] {
	shown := min(len(items), most)
	return capped[T]{items[:shown], len(items) - shown}
}

func (d *dashboard) overview(v *visit) error {
	status, samples, err := d.monitor.read(v.ctx, v.app)
	if err != nil {
		return err
	}
	return v.render("overview", "Overview", struct {
		*app.Status
		Advice            capped[app.Advice]
		Latest            []campaignView
		Throughput, Depth chart
	}{
		status, firstOf(status.Attention, overviewAdvice), viewsOf(firstOf(status.Campaigns, overviewCampaigns).Items),
		newChart("Messages a second", samples, func(s sample) float64 { return s.rate }),
		newChart("Messages in the queue", samples, func(s sample) float64 { return s.queued }),
	})
}

// liftHolds has a held provider tried now, rather than at its next probe.
func (d *dashboard) liftHolds(v *visit) error {
	name := v.field("name")
	_, err := v.app.Store.LiftHolds(v.ctx, name)
	d.monitor.forget()
	return v.report("/", "Trying "+name+" again.", err)
}
