package app

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/dustin/go-humanize"

	"smsd/internal/schedule"
	"smsd/internal/sms"
)

// Advice is something that needs a person, and the command to run next, if there is one.
type Advice struct {
	Problem  string    `json:"problem"`
	Command  string    `json:"command"`
	Campaign string    `json:"campaign,omitempty"`
	State    sms.State `json:"state,omitempty"` // of the finished messages that it is about
}

// WaitText says why messages wait, in words that follow a count.
func WaitText(reason schedule.Wait) string {
	return map[schedule.Wait]string{
		schedule.Cancelling:    "being cancelled",
		schedule.Paused:        "paused",
		schedule.OverBudget:    "paused at the budget",
		schedule.NeedsRegion:   "without a country code",
		schedule.OutsideHours:  "outside their hours",
		schedule.Scheduled:     "scheduled",
		schedule.Capped:        "over the recipient's cap",
		schedule.BackingOff:    "awaiting a retry",
		schedule.LastAttempt:   "failing their last attempt",
		schedule.NeedsTemplate: "matching no template",
		schedule.NoRoute:       "without a provider",
		schedule.Throttled:     "throttled by the provider",
		schedule.ProviderDown:  "waiting for a provider that is down",
		schedule.ProviderHeld:  "waiting for a provider that is held",
	}[reason]
}

// Count writes a number with its noun, such as "1,200 messages".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

var plainWord = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.:@/+-]*$`)

// ShellWord quotes a name for a command that a person will paste.
func ShellWord(name string) string {
	if plainWord.MatchString(name) {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}

func advise(s *Status, campaign string) []Advice {
	advice, scope := []Advice{}, ""
	if campaign != "" {
		scope = " --campaign " + ShellWord(campaign)
	}
	say := func(n int64, problem, command string) {
		if n > 0 {
			advice = append(advice, Advice{Problem: fmt.Sprintf(problem, Count(n, "message")), Command: command})
		}
	}
	if len(s.Daemons) == 0 {
		say(s.Counts.Unfinished()-s.WaitingFor(schedule.Paused)-s.WaitingFor(schedule.OverBudget), "No daemon is running, with %s to send", "smsd run")
	}
	for _, p := range s.Providers {
		if p.State == ProviderHeld || p.State == ProviderDown {
			advice = append(advice, Advice{Problem: fmt.Sprintf("Provider %s is %s (%s); sending goes on when a probe is accepted", p.Name, p.State, p.Reason), Command: "smsd check"})
		}
		for _, partial := range p.Partial {
			advice = append(advice, Advice{Problem: "At provider " + p.Name + ", " + partial, Command: "smsd resume --provider " + ShellWord(p.Name)})
		}
	}
	say(s.WaitingFor(schedule.NeedsRegion), "No country code on %s: set region under [messages], and reload the daemon", "")
	say(s.WaitingFor(schedule.NeedsTemplate), "No approved template for %s: add a [[template]], and reload the daemon", "")
	say(s.WaitingFor(schedule.NoRoute), "No provider can carry %s: add a [[provider]], or widen its countries or campaigns", "")
	say(s.WaitingFor(schedule.LastAttempt), "The last attempt keeps failing for %s", "smsd export --state queued"+scope)
	for _, c := range s.Campaigns {
		name, left := ShellWord(c.Name), Count(c.Counts[sms.Queued], "message")
		switch {
		case c.Counts[sms.Queued] == 0:
		case c.Settings.Paused == sms.PausedByBudget:
			advice = append(advice, Advice{Problem: c.Name + " has reached its budget, with " + left + " left", Command: "smsd campaign " + name + " --budget AMOUNT", Campaign: c.Name})
		case c.Settings.Paused != sms.NotPaused:
			advice = append(advice, Advice{Problem: c.Name + " is paused, with " + left + " left", Command: "smsd resume " + name, Campaign: c.Name})
		}
	}
	sayOfState := func(state sms.State, problem, command string) {
		if say(s.Counts[state], problem, command); s.Counts[state] > 0 {
			advice[len(advice)-1].State = state
		}
	}
	sayOfState(sms.Unknown, "%s may or may not have gone out; a retry could text someone twice", "smsd retry --state unknown"+scope)
	sayOfState(sms.Failed, "%s failed", "smsd export --state failed"+scope)
	return advice
}
