package app

import (
	"context"
	"slices"
	"time"

	"smsd/internal/config"
	"smsd/internal/outbox"
	"smsd/internal/sms"
)

// Settings are a campaign's rules, as reports show them.
type Settings struct {
	Priority  int       `json:"priority"`
	Paused    sms.Pause `json:"paused"` // by whom; empty if it is not
	Window    string    `json:"window"`
	TTL       string    `json:"ttl"`
	Budget    sms.Money `json:"budget"`
	Essential bool      `json:"essential"`
	Redact    bool      `json:"redact"`
}

func settingsOf(c *sms.Campaign) Settings {
	s := Settings{Priority: c.Priority, Paused: c.Paused, Budget: c.Budget, Essential: c.Essential, Redact: c.Redact}
	if !c.Window.IsZero() {
		s.Window = c.Window.String()
	}
	if c.TTL != 0 {
		s.TTL = c.TTL.String()
	}
	return s
}

// Change names the settings to change. A zero value in one removes that rule.
type Change struct {
	Priority  *int
	Paused    *bool
	Window    *sms.Window
	TTL       *time.Duration
	Budget    *sms.Money
	Essential *bool
	Redact    *bool
}

const maxPriority = 1_000_000

func (a *App) checkChange(c Change) error {
	priced := slices.ContainsFunc(a.Config.Providers, func(p config.Provider) bool { return p.Price > 0 })
	switch {
	case c.Budget != nil && *c.Budget > 0 && !priced && a.Config.Path != "":
		return invalid("a budget needs a price; set price under [[provider]]")
	case c.Priority != nil && (*c.Priority > maxPriority || *c.Priority < -maxPriority):
		return invalid("priority must be between -%d and %[1]d", maxPriority)
	case c.TTL != nil && *c.TTL != 0 && *c.TTL < time.Second:
		return invalid("ttl must be at least a second")
	default:
		return nil
	}
}

func set[T any](setting, value *T) {
	if value != nil {
		*setting = *value
	}
}

func (c Change) apply(campaign *sms.Campaign) {
	set(&campaign.Priority, c.Priority)
	set(&campaign.Window, c.Window)
	set(&campaign.TTL, c.TTL)
	set(&campaign.Budget, c.Budget)
	set(&campaign.Essential, c.Essential)
	set(&campaign.Redact, c.Redact)
	switch {
	case c.Paused != nil && *c.Paused:
		campaign.Paused = sms.PausedByOperator
	case c.Paused != nil, c.Budget != nil && campaign.Paused == sms.PausedByBudget:
		campaign.Paused = sms.NotPaused
	}
}

func campaignName(typed string) (string, error) {
	name, err := sms.CheckCampaign(typed)
	if err != nil {
		return "", invalid("%v", err)
	}
	return name, nil
}

// Campaign returns a campaign's settings. One that has had neither messages nor settings is ErrNotFound.
func (a *App) Campaign(ctx context.Context, name string) (Settings, error) {
	name, err := campaignName(name)
	if err != nil {
		return Settings{}, err
	}
	campaign, found, err := a.Store.FindCampaign(ctx, name)
	if err == nil && !found {
		err = noCampaign(name)
	}
	return settingsOf(&campaign), err
}

func noCampaign(name string) error {
	return notFound("there is no campaign %q; smsd status lists them", name)
}

// ChangeCampaign changes a campaign, which need not have messages yet. A running daemon follows at once.
func (a *App) ChangeCampaign(ctx context.Context, name string, change Change) (Settings, error) {
	name, err := campaignName(name)
	if err == nil {
		err = a.checkChange(change)
	}
	if err != nil {
		return Settings{}, err
	}
	campaign, err := a.Store.ChangeCampaign(ctx, name, change.apply)
	if err == nil && change.Redact != nil && *change.Redact {
		err = a.Store.EraseTexts(ctx, name)
	}
	return settingsOf(&campaign), err
}

// Cancel withdraws every message that a campaign has waiting, and returns how
// many. Sending stops at once; a daemon finishes the job if ctx ends first.
func (a *App) Cancel(ctx context.Context, name string) (int64, error) {
	if _, err := a.Campaign(ctx, name); err != nil {
		return 0, err
	}
	name, _ = campaignName(name) // it passed above
	before, err := a.countCancelled(ctx, name)
	if err != nil {
		return 0, err
	}
	if err := a.Store.CancelCampaign(ctx, name); err != nil {
		return 0, err
	}
	var view outbox.View
	if err = a.settle(ctx); err == nil {
		err = a.Store.Refresh(ctx, &view)
	}
	for _, lane := range view.Lanes {
		if err == nil && lane.Campaign == name && view.Campaigns[name].Withdrew(lane.LaneKey) {
			err = a.Store.ClearCancelled(ctx, lane.ID)
		}
	}
	if err != nil {
		return 0, err
	}
	after, err := a.countCancelled(ctx, name) // a daemon may have moved some
	return after - before, err
}

func (a *App) countCancelled(ctx context.Context, campaign string) (int64, error) {
	counts, err := a.Finished(ctx, []string{campaign})
	return counts[sms.Cancelled], err
}

// Finished counts the finished messages of some campaigns, or of all. It is much cheaper than Status.
func (a *App) Finished(ctx context.Context, campaigns []string) (Counts, error) {
	totals, err := a.Store.Totals(ctx)
	counts := newCounts()
	for _, total := range totals {
		if len(campaigns) == 0 || slices.Contains(campaigns, total.Campaign) {
			counts[total.State] += total.Messages
		}
	}
	return counts, err
}
