package schedule_test

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"smsd/internal/schedule"
	"smsd/internal/sms"
)

func TestRouting(t *testing.T) {
	type route = schedule.Route
	down, ready := route{Breaker: schedule.Blocked}, route{Breaker: schedule.Probe}
	account, probeDue, brief := hold(sms.HeldByAccount, time.Second), hold(sms.HeldByAccount, 0), hold(sms.HeldByThrottle, time.Second)
	endless, sender, fewStrikes := brief, account, hold(sms.HeldByReceipts, time.Minute)
	endless.Since = now.Add(-time.Minute)
	sender.Scope, sender.Subject = sms.ScopeSender, "Acme"
	fewStrikes.Strikes = sms.ReceiptStrikes - 1
	british := route{Countries: []sms.Region{"GB"}}

	for name, test := range map[string]struct {
		a, b   route
		lane   sms.LaneKey
		hold   sms.Hold
		takers string // with a ? for a probe
		next   string
		wait   schedule.Wait
	}{
		"the first":                  {takers: "a", next: "a"},
		"its country":                {a: british, lane: sms.LaneKey{Country: "GB"}, takers: "a", next: "a"},
		"another country":            {a: british, takers: "b", next: "b"},
		"another campaign":           {a: route{Campaigns: []string{"login"}}, takers: "b", next: "b"},
		"no route":                   {a: british, b: british, wait: schedule.NoRoute},
		"a template with a code":     {a: route{TemplateOnly: true, Templates: []string{"t"}}, lane: sms.LaneKey{Template: "t"}, takers: "a", next: "a"},
		"a template without":         {a: route{TemplateOnly: true}, b: british, lane: sms.LaneKey{Template: "t"}, wait: schedule.NeedsTemplate},
		"down":                       {a: down, takers: "b", next: "b"},
		"all down":                   {a: down, b: down, wait: schedule.ProviderDown},
		"ready to probe":             {a: ready, takers: "a? b", next: "b"},
		"an unused one is not tried": {b: ready, takers: "a", next: "a"},
		"held":                       {hold: account, takers: "b", next: "b"},
		"held, with no other":        {hold: account, b: british, wait: schedule.ProviderHeld},
		"held, and the other down":   {hold: account, b: down, wait: schedule.ProviderDown},
		"a hold's probe":             {hold: probeDue, takers: "a? b", next: "b"},
		"no probe past the breaker":  {hold: probeDue, a: down, takers: "b", next: "b"},
		"its sender is held":         {hold: sender, lane: sms.LaneKey{Sender: "Acme"}, takers: "b", next: "b"},
		"another sender is held":     {hold: sender, takers: "a", next: "a"},
		"too few bad receipts":       {hold: fewStrikes, takers: "a", next: "a"},
		"a brief throttle":           {hold: brief, next: "a"},
		"throttled, with no other":   {hold: brief, b: british, next: "a", wait: schedule.Throttled},
		"a long throttle":            {hold: hold(sms.HeldByThrottle, time.Minute), takers: "b", next: "b"},
		"brief throttles for long":   {hold: endless, takers: "b", next: "b"},
		"a throttle that is over":    {hold: hold(sms.HeldByThrottle, 0), takers: "a", next: "a"},
		"a retry":                    {lane: sms.LaneKey{Avoid: "a"}, takers: "b", next: "b"},
		"a retry with no other":      {lane: sms.LaneKey{Avoid: "a"}, b: down, takers: "a", next: "a"},
		"pinned":                     {lane: sms.LaneKey{Pinned: "b", Avoid: "b"}, b: british, takers: "b", next: "b"},
		"pinned to one that is down": {lane: sms.LaneKey{Pinned: "a"}, a: down, wait: schedule.ProviderDown},
		"pinned to one that is gone": {lane: sms.LaneKey{Pinned: "c"}, wait: schedule.NoRoute},
		"weights":                    {a: route{Weight: 1}, b: route{Weight: 2}, takers: "a b", next: "a"},
		"a weight on the second":     {b: route{Weight: 2}, takers: "a", next: "a"},
	} {
		t.Run(name, func(t *testing.T) {
			test.a.Name, test.b.Name = "a", "b"
			s, board := schedule.New([]*route{&test.a, &test.b}, nil), boardOf(test.lane)
			board.Holds = []sms.Hold{test.hold}
			var takers []string
			for _, r := range s.Routes {
				for _, pick := range picks(s, board, r) {
					if takers = append(takers, r.Name); pick.Probe {
						takers[len(takers)-1] += "?"
						equal(t, "size of the probe", pick.Limit, 1)
					}
				}
			}
			equal(t, "takers", strings.Join(takers, " "), test.takers)
			equal(t, "next", cmp.Or(s.Next(board, board.Lanes[1], now), &route{}).Name, test.next)
			wait, _ := s.Routing(board, board.Lanes[1], now)
			equal(t, "wait", wait, test.wait)
		})
	}
}

func TestPreferredIgnoresTrouble(t *testing.T) {
	s := schedule.New([]*schedule.Route{
		{Name: "a", Countries: []sms.Region{"GB"}},
		{Name: "b", Countries: []sms.Region{"GB", "US"}, Breaker: schedule.Blocked},
	}, nil)
	for country, want := range map[sms.Region]int{"GB": 0, "US": 1, "CN": -1} {
		equal(t, string(country), s.Preferred(&sms.Lane{LaneKey: sms.LaneKey{Country: country}}), want)
	}
}
