package schedule_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"smsd/internal/schedule"
	"smsd/internal/sms"
)

func TestOrderOfPicks(t *testing.T) {
	board := boardOf(sms.LaneKey{}, sms.LaneKey{Priority: -1}, sms.LaneKey{Priority: 2, Stage: sms.Retrying}, sms.LaneKey{Priority: 1}, sms.LaneKey{Country: "GB"})
	for want, route := range map[string]*schedule.Route{
		"[3 4 1 5 2]": {Name: "a"},
		"[4 1 5 2 3]": {Name: "a", Breaker: schedule.Probe},
		"[2 1 5 4 3]": {Name: "a", Breaker: schedule.Probe, Cautious: true},
	} {
		var order []int64
		for _, pick := range picks(schedule.New([]*schedule.Route{route}, nil), board, route) {
			order = append(order, pick.Lane.ID)
		}
		equal(t, "order", fmt.Sprint(order), want)
	}
}

func eachSeed(t *testing.T, test func(*testing.T, *rand.Rand)) {
	for seed := range uint64(50) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(seed, 0))) })
	}
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// Whatever else is sent meanwhile, no campaign waits for more than a few rounds of its equals.
func TestNoCampaignStarves(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rand.Rand) {
		fast, slow := &schedule.Route{Name: "fast", Campaigns: []string{"busy"}}, &schedule.Route{Name: "slow"}
		keys, campaigns := []sms.LaneKey{{Campaign: "busy"}}, 2+r.IntN(5)
		for i := range campaigns {
			for range 1 + r.IntN(4) { // more lanes must not mean more turns
				keys = append(keys, sms.LaneKey{Campaign: fmt.Sprint(i)})
			}
		}
		s, board, busy := schedule.New([]*schedule.Route{fast, slow}, nil), boardOf(keys...), r.IntN(4)
		turns := map[string]int{}
		for range 40 * campaigns {
			for range r.IntN(1 + busy) {
				s.Took(picks(s, board, fast)[0], 1+r.IntN(50))
			}
			pick := picks(s, board, slow)[0]
			s.Took(pick, 1)
			turns[pick.Lane.Campaign]++
		}
		for i := range campaigns {
			if n := turns[fmt.Sprint(i)]; n < 30 || n > 50 {
				t.Fatalf("turns are %v, want about 40 each", turns)
			}
		}
	})
}

func TestWeightsHoldWhateverOrderRoutesAskIn(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rand.Rand) {
		routes, weights := make([]*schedule.Route, 2+r.IntN(3)), 0
		for i := range routes {
			routes[i] = &schedule.Route{Name: fmt.Sprint(i), Weight: 1 + r.IntN(9)}
			weights += routes[i].Weight
		}
		s, board := schedule.New(routes, nil), boardOf(sms.LaneKey{})
		taken, total := map[*schedule.Route]int{}, 0
		for total < 5000 {
			willing := slices.DeleteFunc(slices.Clone(routes), func(route *schedule.Route) bool { return len(picks(s, board, route)) == 0 })
			if len(willing) == 0 {
				t.Fatalf("after %d messages every route waits for another", total)
			}
			route := oneOf(r, willing...)
			pick := picks(s, board, route)[0]
			n := min(pick.Limit, 1+r.IntN(100))
			s.Took(pick, n)
			taken[route], total = taken[route]+n, total+n
		}
		for _, route := range routes {
			if off := taken[route] - total*route.Weight/weights; max(off, -off) > total/16 {
				t.Errorf("weight %d of %d took %d of %d", route.Weight, weights, taken[route], total)
			}
		}
	})
}

// Status and the loop must agree: a lane that nothing is said to keep back is
// picked, and one that is kept back goes only as a probe.
func TestPicksAgreeWithTheReportedWait(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rand.Rand) {
		for range 200 {
			names := []string{"a", "b", "c"}
			board := boardOf(sms.LaneKey{Country: "US", Pinned: oneOf(r, "", "", "", "b"), Avoid: oneOf(r, "", "a", "b")})
			lane := board.Lanes[1]
			var routes []*schedule.Route
			for _, name := range names {
				routes = append(routes, &schedule.Route{
					Name: name, Weight: r.IntN(3), Countries: oneOf(r, nil, nil, []sms.Region{"GB"}), Stalled: r.IntN(5) == 0,
					Breaker: oneOf(r, schedule.Open, schedule.Open, schedule.Probe, schedule.Blocked),
				})
				if h := hold(oneOf(r, sms.HeldByAccount, sms.HeldByThrottle), oneOf(r, 0, time.Minute)); r.IntN(3) == 0 {
					h.Provider = name
					board.Holds = append(board.Holds, h)
				}
			}
			s, sends := schedule.New(routes, nil), false
			for _, route := range routes {
				for _, pick := range picks(s, board, route) {
					sends = sends || !pick.Probe
					carries := route.Name == lane.Pinned || (lane.Pinned == "" && route.Countries == nil)
					if !carries || route.Breaker == schedule.Blocked {
						t.Fatalf("%+v may not carry %+v", route, lane)
					}
				}
			}
			if wait, _ := s.Routing(board, lane, now); sends != (wait == "") {
				t.Fatalf("sent: %v, but the wait is %q, with holds %+v", sends, wait, board.Holds)
			}
		}
	})
}
