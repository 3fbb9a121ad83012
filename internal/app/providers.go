package app

import (
	"cmp"
	"fmt"

	"smsd/internal/config"
	"smsd/internal/schedule"
	"smsd/internal/sms"
)

// ProviderState is whether a provider is taking messages.
type ProviderState string

// The states of a provider.
const (
	ProviderOK        ProviderState = "ok"
	ProviderThrottled ProviderState = "throttled"
	ProviderDown      ProviderState = "down" // its breaker is open
	ProviderHeld      ProviderState = "held"
)

// ProviderStatus is one provider's part of the report.
type ProviderStatus struct {
	Name      string        `json:"name"`
	Type      string        `json:"type"`
	State     ProviderState `json:"state"`
	Reason    string        `json:"reason"`
	Until     sms.Instant   `json:"until"` // the end of a throttle, or the next probe of a hold
	Rate      string        `json:"rate"`
	Simulated bool          `json:"simulated"`
	Partial   []string      `json:"partial_holds"` // on one sender, template or country, in words
}

// describeProviders also tells the scheduler which are down, so that it can say why messages wait.
func (r *reporter) describeProviders(cfg *config.Config) {
	r.status.Providers = []ProviderStatus{}
	for i, p := range cfg.Providers {
		status := ProviderStatus{Name: p.Name, Type: p.Type, State: ProviderOK, Rate: p.Rate.String(), Simulated: p.Simulated, Partial: []string{}}
		for _, daemon := range r.shot.Daemons {
			if reason, down := daemon.Down[p.Name]; down {
				status.State, status.Reason = ProviderDown, reason
				r.scheduler.Routes[i].Breaker = schedule.Blocked
			}
		}
		for _, hold := range r.shot.Holds {
			if hold.Provider == p.Name && hold.InForce(r.shot.Now) {
				status.note(hold)
			}
		}
		r.status.Providers = append(r.status.Providers, status)
		r.status.Simulated = r.status.Simulated || p.Simulated
	}
}

func (p *ProviderStatus) note(hold sms.Hold) {
	state, reason := ProviderHeld, hold.Reason
	switch hold.Cause {
	case sms.HeldByThrottle:
		state = ProviderThrottled
	case sms.HeldByRefusals:
		reason = "it refused many messages in a row: " + reason
	case sms.HeldByReceipts:
		reason = "receipts keep reporting " + reason
	case sms.HeldByAccount:
	}
	if hold.Scope != sms.ScopeProvider {
		p.Partial = append(p.Partial, fmt.Sprintf("%s %s is %s: %s", hold.Scope, cmp.Or(hold.Subject, "(default)"), state, reason))
	} else if p.State != ProviderHeld {
		p.State, p.Reason, p.Until = state, reason, hold.Until
	}
}
