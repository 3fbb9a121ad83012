package dispatch

import (
	"github.com/rs/zerolog"

	"smsd/internal/sms"
)

// logAnswers writes a line for each answer, while the loop gets on with its next turn.
func (d *Dispatcher) logAnswers() {
	for answered := range d.released {
		for _, s := range answered {
			if s.Class != "" {
				d.logAnswer(s)
			}
		}
	}
}

func (d *Dispatcher) logAnswer(s *send) {
	level := zerolog.InfoLevel
	if s.Class == sms.InDoubt {
		level = zerolog.WarnLevel
	}
	d.logLine(level, s.Reason).Int64("sms.id", s.row.Key.ID).Str("sms.campaign", s.row.Campaign).Str("sms.to", s.row.Phone.Masked()).
		Str("sms.provider", s.gate.Name).Str("sms.state", string(s.recorded)).
		Int64("event.duration", s.took.Nanoseconds()).Msg(string(s.Class))
}

func (d *Dispatcher) logLine(level zerolog.Level, reason string) *zerolog.Event {
	line := d.Log.WithLevel(level) //nolint:zerologlint // the caller sends it
	if reason != "" {
		line.Str("event.reason", reason)
	}
	return line
}
