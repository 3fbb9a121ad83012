package dispatch

import (
	"errors"
	"maps"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/sony/gobreaker/v2"
	"golang.org/x/time/rate"

	"smsd/internal/config"
	"smsd/internal/provider"
	"smsd/internal/schedule"
	"smsd/internal/sms"
)

const (
	fewestCalls    = 20               // before the breaker judges by ratio
	refusalsToHold = 100              // identical, in a row
	slowestShare   = 1.0 / 256        // of its rate and workers, for a provider that keeps throttling
	doublingTime   = 10 * time.Second // of that share, once it stops
	stalledAfter   = time.Second      // with no free worker
)

// Routes describes the configured providers to the scheduler, in the same order.
func Routes(cfg *config.Config) []*schedule.Route {
	routes := make([]*schedule.Route, len(cfg.Providers))
	for i, p := range cfg.Providers {
		_, templateOnly := p.Settings.(provider.TemplateOnly)
		routes[i] = &schedule.Route{
			Name: p.Name, Countries: p.Countries, Campaigns: p.Campaigns, Weight: p.Weight,
			TemplateOnly: templateOnly, Templates: slices.Collect(maps.Keys(cfg.Env(p).Templates)),
		}
	}
	return routes
}

// gate stands in front of one provider: its limiter, its breaker, and what this daemon has heard from it.
type gate struct {
	config.Provider
	gateway provider.Provider
	route   *schedule.Route
	limiter *rate.Limiter
	breaker *gobreaker.TwoStepCircuitBreaker[struct{}]
	paced   chan []*send
	// halts counts answers that say to stop. A row pulled before the latest is not sent.
	halts atomic.Int64
	// failures counts those in a row. The breaker's own count forgets any that leave its window.
	failures *atomic.Int64

	// The rest belongs to the dispatcher's goroutine.
	haltsHeard  int64
	inHand      int
	fullSince   time.Time
	probing     bool
	probeAfter  time.Time
	cooldown    time.Duration
	maxCooldown time.Duration
	failure     string // why the last send failed; empty if it was accepted
	refusal     string
	refusals    int
	slowedTo    float64
	slowedAt    time.Time
}

var (
	errFailed  = errors.New("the provider failed")
	errNeutral = errors.New("the answer says nothing about the provider's health")
)

func newGate(settings config.Provider, gateway provider.Provider, route *schedule.Route, maxBackoff time.Duration) *gate {
	window := max(time.Minute, 2*settings.Timeout) // or a call that times out would outlive its window
	failures := new(atomic.Int64)
	return &gate{
		Provider: settings, gateway: gateway, route: route, failures: failures,
		limiter: newLimiter(settings.Rate),
		breaker: gobreaker.NewTwoStepCircuitBreaker[struct{}](gobreaker.Settings{
			Name: settings.Name, Timeout: settings.Cooldown, Interval: window, BucketPeriod: window / 10,
			IsExcluded: func(err error) bool { return errors.Is(err, errNeutral) },
			ReadyToTrip: func(c gobreaker.Counts) bool {
				calls := c.TotalSuccesses + c.TotalFailures
				return int(failures.Load()) >= settings.BreakerFailures ||
					(calls >= fewestCalls && float64(c.TotalFailures) >= settings.BreakerRatio*float64(calls))
			},
		}),
		paced:    make(chan []*send, settings.Concurrency),
		cooldown: settings.Cooldown, maxCooldown: max(maxBackoff, settings.Cooldown), slowedTo: 1,
	}
}

// judge counts an answer, and returns what it tells the breaker.
func (g *gate) judge(class sms.Class) error {
	switch class {
	case sms.Accepted:
		g.failures.Store(0)
		return nil
	case sms.Transient, sms.InDoubt:
		g.failures.Add(1)
		return errFailed
	default:
		return errNeutral
	}
}

// update shows the breaker's state to the scheduler, and returns how soon to look again.
func (g *gate) update() time.Duration {
	g.route.Stalled = !g.fullSince.IsZero() && time.Since(g.fullSince) >= stalledAfter
	switch state := g.breaker.State(); {
	case state == gobreaker.StateClosed:
		g.route.Breaker = schedule.Open
		return stalledAfter
	case state == gobreaker.StateHalfOpen && !g.probing && !time.Now().Before(g.probeAfter):
		g.route.Breaker = schedule.Probe
	default:
		g.route.Breaker = schedule.Blocked
	}
	return max(time.Until(g.probeAfter), min(g.Cooldown/10, stalledAfter))
}

func (g *gate) isDown() bool { return g.breaker.State() != gobreaker.StateClosed }

// share is the part of its rate and workers that a provider gets while it recovers from throttling.
func (g *gate) share() float64 {
	if g.slowedTo == 1 {
		return 1
	}
	return min(1, g.slowedTo*math.Exp2(max(0, time.Since(g.slowedAt).Seconds())/doublingTime.Seconds()))
}

func (g *gate) freeWorkers() int {
	return max(0, max(1, int(float64(g.Concurrency)*g.share()))-g.inHand)
}

func (g *gate) take(s *send) {
	if g.inHand++; g.freeWorkers() == 0 {
		g.fullSince = time.Now()
	}
	if g.route.Breaker == schedule.Probe {
		g.route.Breaker, g.probing, s.testsBreaker = schedule.Blocked, true, true
	}
}

func (g *gate) free(s *send) {
	g.inHand--
	g.fullSince = time.Time{}
	g.probing = g.probing && !s.testsBreaker
}

// hear learns from an answer, once, whether or not it can be recorded yet.
func (g *gate) hear(s *send) {
	switch s.Class {
	case sms.Accepted:
		g.failure, g.refusals = "", 0
		g.cooldown, g.route.Cautious = g.Cooldown, false
	case sms.Permanent, sms.OptedOut:
		if s.Reason != g.refusal {
			g.refusal, g.refusals = s.Reason, 0
		}
		g.refusals++
		if g.refusals == refusalsToHold {
			s.oneTooMany, g.refusals = true, 0
		}
	case sms.Transient:
		g.failure = s.Reason
	case sms.InDoubt:
		if g.failure = s.Reason; s.probe {
			g.cooldown, g.route.Cautious = min(2*g.cooldown, g.maxCooldown), true
			g.probeAfter = time.Now().Add(g.cooldown)
		}
	case sms.Throttled:
		if s.Scope == sms.ScopeProvider && s.started.After(g.slowedAt) { // once for all that were in flight together
			g.slowedTo, g.slowedAt = max(g.share()/2, slowestShare), time.Now().Add(s.pause())
		}
	case sms.Account:
	}
}
