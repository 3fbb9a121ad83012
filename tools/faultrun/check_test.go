//go:build linux

package main

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"smsd/internal/simulator"
	"smsd/internal/sms"
	"smsd/tools/internal/rig"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

// faultless is the evidence of a hundred messages sent at exactly 10/s.
func faultless() *evidence {
	e := newEvidence(100)
	e.rate = sms.Rate{Count: 10, Per: time.Second}
	for n := range e.people {
		id := fmt.Sprint("p", n)
		e.arrivals = append(e.arrivals, simulator.Arrival{
			Message: simulator.Message{To: rig.Phone(n), Text: rig.Text(n)},
			At:      noon.Add(time.Duration(n) * e.rate.Interval()), Answer: simulator.Accept, ProviderID: id, Received: true,
		})
		e.history = append(e.history, entry{id: int64(n), state: sms.Sent, text: rig.Text(n), providerID: id})
	}
	return &e
}

func TestCheckerNamesEachBreach(t *testing.T) {
	neverLeft := func(e *evidence, n int, state sms.State) {
		e.arrivals = e.arrivals[n:]
		for i := range n {
			e.history[i].state, e.inFlight[int64(i)] = state, true
		}
	}
	bunch := func(e *evidence) {
		for i := range 3 {
			e.arrivals[i].At = e.arrivals[3].At
		}
	}
	for name, c := range map[string]struct {
		spoil func(*evidence)
		want  breach
	}{
		"faultless":                {func(*evidence) {}, ""},
		"missing from the history": {func(e *evidence) { e.history = e.history[1:] }, lost},
		"sent, but never arrived":  {func(e *evidence) { neverLeft(e, 1, sms.Sent) }, lost},
		"logged twice":             {func(e *evidence) { e.history = append(e.history, e.history[0]) }, miscounted},
		"wrong totals":             {func(e *evidence) { e.reported = map[sms.State]int{sms.Sent: 99} }, miscounted},
		"failed, but arrived":      {func(e *evidence) { e.history[0].state = sms.Failed }, misreported},
		"another's provider id":    {func(e *evidence) { e.history[0].providerID = "p1" }, misreported},
		"receipt ignored":          {func(e *evidence) { e.receipted[0] = true }, misreported},
		"arrived twice":            {func(e *evidence) { e.arrivals = append(e.arrivals, e.arrivals[99]) }, sentTwice},
		"a burst":                  {bunch, overRate},
		"a burst after a stall":    {func(e *evidence) { bunch(e); e.stalls = []stall{{noon, e.arrivals[3].At}} }, ""},
		"failed without a refusal": {func(e *evidence) { neverLeft(e, 1, sms.Failed) }, burnt},
		"sent after STOP":          {func(e *evidence) { e.optOuts[50] = optOut{at: noon} }, sentAfterStop},
		"sent before STOP":         {func(e *evidence) { e.optOuts[0] = optOut{at: noon.Add(time.Second)} }, ""},
		"unknown for no reason":    {func(e *evidence) { e.history[0].state = sms.Unknown }, needlessDoubt},
		"unknown after a hang":     {func(e *evidence) { e.history[0].state, e.arrivals[0].Answer = sms.Unknown, simulator.Hang }, ""},
		"a few claimed at a kill":  {func(e *evidence) { e.kills = 1; neverLeft(e, 3, sms.Unknown) }, ""},
		"many claimed at a kill":   {func(e *evidence) { e.kills = 1; neverLeft(e, 4, sms.Unknown) }, claimedTooSoon},
	} {
		t.Run(name, func(t *testing.T) {
			e := faultless()
			if c.spoil(e); e.reported == nil {
				e.reported = map[sms.State]int{}
				for _, entry := range e.history {
					e.reported[entry.state]++
				}
			}
			var want []breach
			if c.want != "" {
				want = append(want, c.want)
			}
			if broken := e.check().broken; !slices.Equal(slices.Collect(maps.Keys(broken)), want) {
				t.Errorf("got %q, want %q", broken.lines(), want)
			}
		})
	}
}

func TestGaugeTellsGrowthFromSpikes(t *testing.T) {
	leaking, spiky := &gauge{noise: 10}, &gauge{noise: 10}
	for second := range 600 {
		leaking.samples = append(leaking.samples, 50+float64(second)/10)
		spiky.samples = append(spiky.samples, 50+float64(second%10/9*second))
	}
	if !leaking.grows() || spiky.grows() {
		t.Errorf("leaking: %v\nspiky: %v", leaking, spiky)
	}
}
