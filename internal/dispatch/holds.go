package dispatch

import (
	"slices"

	"github.com/rs/zerolog"

	"smsd/internal/outbox"
	"smsd/internal/schedule"
	"smsd/internal/sms"
)

// hold stops all daemons from using a provider, if the answer calls for that.
// It reports whether the answer is the provider's trouble rather than the row's.
func (d *Dispatcher) hold(tx *outbox.Tx, s *send, provider outbox.Booking) bool {
	key := sms.HoldKey{Provider: s.gate.Name, Scope: s.Scope, Subject: s.row.Subject(s.Scope)}
	wait := s.gate.cooldown
	switch {
	case s.Scope == sms.ScopeRecipient || s.Class == sms.Transient:
		return false
	case s.Class == sms.Throttled:
		key.Cause, wait = sms.HeldByThrottle, s.pause()
	case s.Class == sms.Account:
		key.Cause = sms.HeldByAccount
	default:
		key = sms.HoldKey{Provider: s.gate.Name, Cause: sms.HeldByRefusals}
	}
	hold := sms.Hold{HoldKey: key, Since: s.answered}
	at := slices.IndexFunc(d.view.Holds, func(h sms.Hold) bool { return h.HoldKey == key })
	if at >= 0 {
		hold = d.view.Holds[at]
	}
	switch {
	case key.Cause != sms.HeldByThrottle:
	case provider.Accepted > hold.Since:
		hold.Since = s.answered
	case s.answered.Sub(hold.Since) > schedule.BriefPause: // nothing but throttles, as when a quota is spent
		wait = max(wait, s.gate.cooldown)
	}
	repeat := at >= 0 && (key.Cause != sms.HeldByRefusals || hold.Reason == s.Reason)
	if key.Cause == sms.HeldByRefusals && !repeat && !s.oneTooMany {
		return false
	}
	if at < 0 && key.Cause != sms.HeldByThrottle {
		d.announce(tx, sms.ProviderDown, key, s.Reason)
	}
	// Rounded up to the next millisecond, so that a pause is never short.
	hold.Reason, hold.Seen, hold.Until = s.Reason, max(hold.Seen, s.answered), max(hold.Until, s.answered.Add(wait)+1)
	tx.Hold(hold)
	return repeat || key.Cause != sms.HeldByRefusals
}

// liftHolds ends the holds that an accepted probe has put to the test.
func (d *Dispatcher) liftHolds(tx *outbox.Tx, s *send) {
	if !s.probe {
		return
	}
	for _, hold := range d.view.Holds {
		if hold.Covers(s.gate.Name, &s.row.LaneKey) && (hold.Cause == sms.HeldByAccount || hold.Cause == sms.HeldByRefusals) {
			tx.Lift(hold.HoldKey)
			d.announce(tx, sms.ProviderBack, hold.HoldKey, "")
		}
	}
}

func (d *Dispatcher) announce(tx *outbox.Tx, event sms.EventType, key sms.HoldKey, reason string) {
	if key.Scope == sms.ScopeProvider {
		tx.AnnounceProvider(event, key.Provider, reason)
	}
	level, what := zerolog.InfoLevel, "back"
	if event == sms.ProviderDown {
		level, what = zerolog.WarnLevel, "down"
		if key.Cause != "" {
			what = "held"
		}
	}
	line := d.logLine(level, reason)
	if key.Scope != sms.ScopeProvider {
		line.Str("sms."+string(key.Scope), key.Subject)
	}
	line.Str("sms.provider", key.Provider).Msg("provider is " + what)
}
