package schedule

import (
	"slices"
	"strings"
)

// ledger counts the messages that each route of a team has taken. Each team has
// its own, so a provider that was down has nothing to catch up on.
type ledger map[*Route]int

// Rounds start small, so that a short campaign is shared too, and grow so that a long one is fast.
const (
	smallestRound = 8
	largestRound  = 512
)

func (s *Scheduler) ledgerOf(team []*Route) ledger {
	var key strings.Builder
	for _, r := range team {
		key.WriteString(r.Name + "\n")
	}
	if s.ledgers[key.String()] == nil {
		s.ledgers[key.String()] = ledger{}
	}
	return s.ledgers[key.String()]
}

// share is how many messages the route may take before it is the others' turn.
func (s *Scheduler) share(route *Route, team []*Route) (int, ledger) {
	team = slices.DeleteFunc(team, func(r *Route) bool { return r.Stalled && r != route })
	if len(team) == 1 {
		return unlimited, nil
	}
	taken := s.ledgerOf(team)
	total, weights := 0, 0
	for _, r := range team {
		total, weights = total+taken[r], weights+r.Weight
	}
	if taken[route]*weights > total*route.Weight {
		return 0, nil
	}
	round := min(max(total/16, smallestRound), largestRound)
	return max((total+round)*route.Weight/weights-taken[route], 1), taken
}
