// Package schedule decides which lane goes next, and to which provider. It does
// no I/O: it is given the board, the providers' states and the time.
package schedule

import (
	"cmp"
	"container/heap"
	"iter"
	"math"
	"slices"

	"smsd/internal/sms"
)

const unlimited = math.MaxInt32

// Scheduler remembers whose turn it is.
type Scheduler struct {
	Routes []*Route // in order of preference

	only    []string
	hours   map[hoursKey]hours
	resting map[int64]sms.Instant
	ledgers map[string]ledger

	// Campaigns take turns by messages served. One that was idle starts from
	// clock, the count of whichever went last, and so cannot save turns up.
	served map[string]int64
	clock  int64
}

// New makes a scheduler for the given campaigns, or for all if there are none.
func New(routes []*Route, campaigns []string) *Scheduler {
	return &Scheduler{
		Routes: routes, only: campaigns,
		hours: map[hoursKey]hours{}, resting: map[int64]sms.Instant{}, ledgers: map[string]ledger{}, served: map[string]int64{},
	}
}

// Serves reports whether the campaign is this scheduler's to send.
func (s *Scheduler) Serves(campaign string) bool {
	return len(s.only) == 0 || slices.Contains(s.only, campaign)
}

// Rest keeps a lane back for a while.
func (s *Scheduler) Rest(lane *sms.Lane, until sms.Instant) { s.resting[lane.ID] = until }

// Due returns the lanes that the rules let go now, and when that may next change with time alone.
func (s *Scheduler) Due(board *sms.Board, now sms.Instant) (due []*sms.Lane, wake sms.Instant) {
	wake = sms.Never
	for id, until := range s.resting {
		if until <= now {
			delete(s.resting, id)
		}
	}
	for _, lane := range board.Lanes {
		if from := max(lane.Head.Due, s.resting[lane.ID]); from > now {
			wake = min(wake, from)
		} else if wait, until := s.Rule(board, lane, now); wait != "" {
			wake = min(wake, until)
		} else if s.Serves(lane.Campaign) {
			due = append(due, lane)
		}
	}
	for _, hold := range board.Holds {
		if hold.Until > now {
			wake = min(wake, hold.Until)
		}
	}
	return due, wake
}

// Pick is a lane that a route may pull from.
type Pick struct {
	Lane  *sms.Lane
	Limit int
	Probe bool

	route  *Route
	ledger ledger
}

// Picks yields the due lanes that go to a route, the most deserving first.
func (s *Scheduler) Picks(board *sms.Board, due []*sms.Lane, route *Route, now sms.Instant) iter.Seq[Pick] {
	return func(yield func(Pick) bool) {
		queue := make(candidates, 0, len(due))
		team := make([]*Route, 0, len(s.Routes))
		for _, lane := range due {
			if pick := s.pick(board, lane, route, now, team); pick.Limit > 0 {
				queue = append(queue, s.rank(board, pick))
			}
		}
		for heap.Init(&queue); len(queue) > 0; heap.Pop(&queue) {
			// Asked again, since the pulls before this one may have used up a probe or a share.
			if pick := s.pick(board, queue[0].lane, route, now, team); pick.Limit > 0 && !yield(pick) {
				return
			}
		}
	}
}

func (s *Scheduler) pick(board *sms.Board, lane *sms.Lane, route *Route, now sms.Instant, team []*Route) Pick {
	pick := Pick{Lane: lane, route: route}
	access := route.access(lane, board.Holds, now)
	if access > Probe || lane.Head.Due > now {
		return pick
	}
	if team = s.team(lane, route, board.Holds, now, team); !slices.Contains(team, route) {
		return pick
	}
	if pick.Probe = access == Probe; pick.Probe {
		pick.Limit = 1
	} else {
		pick.Limit, pick.ledger = s.share(route, team)
	}
	return pick
}

// Took records that n messages were pulled for a pick.
func (s *Scheduler) Took(pick Pick, n int) {
	campaign := pick.Lane.Campaign
	s.clock = max(s.clock, s.served[campaign])
	s.served[campaign] = s.clock + int64(n)
	if pick.ledger != nil {
		pick.ledger[pick.route] += n
	}
}

type candidate struct {
	lane    *sms.Lane
	tried   int // probes prefer untried messages
	urgency int
	served  int64
}

func (s *Scheduler) rank(board *sms.Board, pick Pick) candidate {
	lane := pick.Lane
	c := candidate{lane: lane, urgency: lane.Priority + board.Campaigns[lane.Campaign].Priority, served: s.served[lane.Campaign]}
	if pick.Probe && lane.Stage != sms.Untried {
		c.tried = 1
	}
	if pick.Probe && pick.route.Cautious {
		c.urgency = -c.urgency
	}
	return c
}

// candidates is a heap, because a turn usually needs only the first of thousands.
type candidates []candidate

func (c candidates) Less(i, j int) bool {
	a, b := &c[i], &c[j]
	return cmp.Or(
		cmp.Compare(a.tried, b.tried),
		cmp.Compare(b.urgency, a.urgency),
		cmp.Compare(a.served, b.served),
		a.lane.Head.Compare(b.lane.Head),
	) < 0
}

func (c candidates) Len() int      { return len(c) }
func (c candidates) Swap(i, j int) { c[i], c[j] = c[j], c[i] }
func (c *candidates) Push(any)     {} // the heap is only ever built whole
func (c *candidates) Pop() any     { *c = (*c)[:len(*c)-1]; return nil }
