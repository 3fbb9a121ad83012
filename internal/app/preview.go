package app

import (
	"cmp"
	"errors"
	"slices"
	"time"
	"unicode"

	"smsd/internal/config"
	"smsd/internal/dispatch"
	"smsd/internal/schedule"
	"smsd/internal/sms"
)

// ImportResult is what an import did, or in a dry run would do.
// Rows is Queued + Rejected + Repeats + OptedOut.
type ImportResult struct {
	Campaign string `json:"campaign"`
	DryRun   bool   `json:"dry_run"`
	Rows     int    `json:"rows"`
	Queued   int    `json:"queued"`
	Rejects
	Repeats  int       `json:"repeats"`
	OptedOut int       `json:"opted_out"`
	Segments int       `json:"segments"`
	Cost     sms.Money `json:"cost"`

	Seconds     float64     `json:"seconds"` // to send them at the configured rates; zero if those are unlimited
	Samples     []Sample    `json:"samples,omitempty"`
	Countries   []Tally     `json:"countries,omitempty"`
	Unicode     Unicode     `json:"ucs2,omitzero"`
	FirstSend   sms.Instant `json:"first_send_at,omitempty"` // if any row is scheduled
	FirstExpiry sms.Instant `json:"first_expiry_at,omitempty"`
	Night       int         `json:"at_night"`        // recipients for whom it would be 21:00 to 08:00, with no window
	NeverOpen   int         `json:"never_in_window"` // recipients whose possible zones share no hour of the window
	NoTemplate  int         `json:"no_template"`     // they will wait for a [[template]]
	NoRoute     int         `json:"no_route"`        // they will wait for a provider
	Paused      bool        `json:"paused"`          // the campaign is
	Hidden      int         `json:"hidden"`          // rows of a workbook, left out
	Notes       []string    `json:"notes,omitempty"`
}

// Sample is one of the first messages.
type Sample struct {
	Phone    sms.Phone `json:"phone"`
	Content  string    `json:"content"`
	Segments int       `json:"segments"`
}

// Tally counts messages that have something in common.
type Tally struct {
	Name     string `json:"name"`
	Messages int    `json:"messages"`
}

// Unicode is what characters outside the GSM alphabet cost.
type Unicode struct {
	Messages      int     `json:"messages"`
	ExtraSegments int     `json:"extra_segments"`
	Culprits      []Tally `json:"culprits"`  // the first such character of each message, commonest first
	Avoidable     bool    `json:"avoidable"` // replacing typography would save a segment
}

// Rejects describes a file's bad rows.
type Rejects struct {
	Rejected int      `json:"rejected"`
	Reasons  []Tally  `json:"reject_reasons,omitempty"`
	First    []BadRow `json:"first_rejects,omitempty"`
}

// BadRow is a rejected row.
type BadRow struct {
	Line  int    `json:"line"`
	Error string `json:"error"`
}

const (
	samplesShown  = 3
	rejectsShown  = 20
	culpritsShown = 5
)

func (r *Rejects) reject(line int, err error) {
	if r.Rejected++; len(r.First) < rejectsShown {
		r.First = append(r.First, BadRow{line, err.Error()})
	}
	reason := "bad row"
	if rejection, ok := errors.AsType[*sms.Rejection](err); ok {
		reason = rejection.Reason
	}
	at := slices.IndexFunc(r.Reasons, func(t Tally) bool { return t.Name == reason })
	if at < 0 {
		at, r.Reasons = len(r.Reasons), append(r.Reasons, Tally{Name: reason})
	}
	r.Reasons[at].Messages++
}

// previewer sums up the rows that will be queued.
type previewer struct {
	config    *config.Config
	result    *ImportResult
	now       time.Time
	window    sms.Window
	scheduler *schedule.Scheduler

	groups   map[group]*outlook
	culprits map[rune]int
	segments []int // by provider
}

// group is rows that are routed and timed alike.
type group struct {
	country  sms.Region
	zones    sms.Zones
	template string
	quarter  int64 // of an hour, in which they fall due
}

type outlook struct {
	provider int // -1 for none
	messages int
}

const quarter = 15 * time.Minute

func newPreviewer(cfg *config.Config, result *ImportResult, now time.Time) *previewer {
	return &previewer{
		config: cfg, result: result, now: now, scheduler: schedule.New(dispatch.Routes(cfg), nil),
		groups: map[group]*outlook{}, culprits: map[rune]int{}, segments: make([]int, len(cfg.Providers)),
	}
}

func (p *previewer) lane(g group) *sms.Lane {
	return &sms.Lane{LaneKey: sms.LaneKey{Campaign: p.result.Campaign, Country: g.country, Template: g.template}}
}

func (p *previewer) add(m *sms.Message) {
	r, due := p.result, p.now
	if m.SendAt.After(due) {
		due = m.SendAt
		r.FirstSend = min(cmp.Or(r.FirstSend, sms.Never), sms.InstantOf(due))
	}
	if !m.ExpiresAt.IsZero() {
		r.FirstExpiry = min(cmp.Or(r.FirstExpiry, sms.Never), sms.InstantOf(m.ExpiresAt))
	}
	g := group{m.Country, m.Zones, m.Template, due.Unix() / int64(quarter.Seconds())}
	o := p.groups[g]
	if o == nil {
		o = &outlook{provider: p.scheduler.Preferred(p.lane(g))}
		p.groups[g] = o
	}
	o.messages++
	segments := m.Segments
	if o.provider >= 0 {
		provider := &p.config.Providers[o.provider]
		segments = p.config.SegmentsAt(provider, m.Phone, m.Sender, m.Content, segments)
		p.segments[o.provider] += segments
	}
	r.Queued, r.Segments = r.Queued+1, r.Segments+segments
	if len(r.Samples) < samplesShown {
		r.Samples = append(r.Samples, Sample{m.Phone, m.Content, segments})
	}
	if size := sms.Measure(m.Content); size.Encoding == sms.UCS2 {
		p.culprits[size.Culprit]++
		r.Unicode.Messages++
		r.Unicode.ExtraSegments += size.Segments - sms.SegmentsAsGSM7(m.Content)
		r.Unicode.Avoidable = r.Unicode.Avoidable || (!unicode.IsLetter(size.Culprit) && sms.Smarten(m.Content) != m.Content)
	}
}

func (p *previewer) finish() {
	r, countries, culprits := p.result, map[string]int{}, map[string]int{}
	for g, o := range p.groups {
		countries[cmp.Or(string(g.country), "other")] += o.messages
		p.judge(g, o)
	}
	for i, segments := range p.segments {
		provider := &p.config.Providers[i]
		r.Cost += provider.Price.Times(segments)
		r.Seconds = max(r.Seconds, float64(segments)/provider.Rate.PerSecond())
	}
	for culprit, n := range p.culprits {
		culprits[string(culprit)] = n
	}
	r.Countries = commonestFirst(countries)
	if len(culprits) > 0 {
		r.Unicode.Culprits = commonestFirst(culprits)[:min(len(culprits), culpritsShown)]
	}
}

// judge counts the group's messages that will wait, or will wake someone.
func (p *previewer) judge(g group, o *outlook) {
	r, due := p.result, time.Unix(g.quarter*int64(quarter.Seconds()), 0)
	if p.window.IsZero() {
		if sms.Night(due, g.zones) {
			r.Night += o.messages
		}
	} else if open, until := p.window.At(due, g.zones); !open && until.IsZero() {
		r.NeverOpen += o.messages
	}
	if o.provider >= 0 || len(p.config.Providers) == 0 {
		return
	}
	if wait, _ := p.scheduler.Routing(&sms.Board{}, p.lane(g), 0); wait == schedule.NeedsTemplate {
		r.NoTemplate += o.messages
	} else {
		r.NoRoute += o.messages
	}
}

func commonestFirst(counts map[string]int) (tallies []Tally) {
	for name, n := range counts {
		tallies = append(tallies, Tally{name, n})
	}
	slices.SortFunc(tallies, func(a, b Tally) int { return cmp.Or(b.Messages-a.Messages, cmp.Compare(a.Name, b.Name)) })
	return tallies
}
