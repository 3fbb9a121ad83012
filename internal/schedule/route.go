package schedule

import (
	"slices"
	"time"

	"smsd/internal/sms"
)

// Route is a provider, as routing sees it.
type Route struct {
	Name      string
	Countries []sms.Region // empty is all
	Campaigns []string     // empty is all
	Weight    int
	// TemplateOnly routes carry nothing but Templates.
	TemplateOnly bool
	Templates    []string

	Breaker  Access // Open, Probe or Blocked
	Cautious bool   // its last probe may have cost a message, so the next risks the least urgent
	Stalled  bool   // it has long had no free worker, so routes that share with it do not wait
}

// Access is how freely a lane's messages may use a route.
type Access int

// From most free to least.
const (
	Open    Access = iota
	Probe          // one message, to see whether the trouble is over
	Pausing        // not now, but too briefly to go elsewhere
	Blocked
)

// BriefPause is the longest run of throttles that is waited out although another provider is free.
const BriefPause = 10 * time.Second

// serves reports whether the route is meant for the lane, templates aside.
func (r *Route) serves(lane *sms.Lane) bool {
	if lane.Pinned != "" {
		return lane.Pinned == r.Name
	}
	return (len(r.Countries) == 0 || slices.Contains(r.Countries, lane.Country)) &&
		(len(r.Campaigns) == 0 || slices.Contains(r.Campaigns, lane.Campaign))
}

func (r *Route) carries(lane *sms.Lane) bool {
	return r.serves(lane) && (!r.TemplateOnly || slices.Contains(r.Templates, lane.Template))
}

func (r *Route) access(lane *sms.Lane, holds []sms.Hold, now sms.Instant) Access {
	if !r.carries(lane) {
		return Blocked
	}
	access := r.Breaker
	for _, hold := range holds {
		switch {
		case !hold.Covers(r.Name, &lane.LaneKey) || !hold.InForce(now):
		case now >= hold.Until:
			access = max(access, Probe)
		case hold.Cause == sms.HeldByThrottle && hold.Until.Sub(hold.Since) <= BriefPause:
			access = max(access, Pausing)
		default:
			access = Blocked
		}
	}
	return access
}

// team returns the routes that a lane's messages go to now: the first that
// works and, if that one has a weight, the others with a weight. The asker
// counts as working when it is ready to probe, which is how traffic moves back.
func (s *Scheduler) team(lane *sms.Lane, asker *Route, holds []sms.Hold, now sms.Instant, team []*Route) []*Route {
	var lastResort *Route
	for _, r := range s.Routes {
		switch access := r.access(lane, holds, now); {
		case access == Blocked || (access == Probe && r != asker):
		case r.Name == lane.Avoid:
			lastResort = r
		case len(team) == 0:
			if team = append(team, r); r.Weight == 0 {
				return team
			}
		case r.Weight > 0:
			team = append(team, r)
		}
	}
	if len(team) == 0 && lastResort != nil {
		team = append(team, lastResort)
	}
	return team
}

// Next is the route that a lane's messages go to now, probes aside, or nil if none takes them.
func (s *Scheduler) Next(board *sms.Board, lane *sms.Lane, now sms.Instant) *Route {
	if team := s.team(lane, nil, board.Holds, now, nil); len(team) > 0 {
		return team[0]
	}
	return nil
}

// Preferred is the position of the route that carries a lane when all is well, or -1 if none does.
func (s *Scheduler) Preferred(lane *sms.Lane) int {
	return slices.IndexFunc(s.Routes, func(r *Route) bool { return r.carries(lane) })
}
