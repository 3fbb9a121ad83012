package config

import (
	"slices"
	"time"

	"smsd/internal/sms"
)

const (
	defaultListen = "127.0.0.1:8025"
	minLease      = time.Second
	// mostSegments is what the one byte that counts a long message's parts can hold.
	mostSegments = 255
)

// Default is the settings of a command that runs without a file. It names no
// database and no provider, so it can store and send nothing.
func Default() *Config {
	return &Config{
		Messages: Messages{MaxSegments: sms.DefaultMaxSegments, RepeatWindow: 20 * time.Hour, Keywords: sms.DefaultKeywords()},
		Dispatch: Dispatch{MaxAttempts: 10, Backoff: 3 * time.Second, MaxBackoff: time.Hour, Lease: time.Minute, OnUnknown: Hold},
		Log:      Log{Level: "info"},
	}
}

func (m *Messages) read(t *table) {
	parse(t, "region", &m.Region, sms.ParseRegion)
	parse(t, "sender", &m.Sender, line(maxSender))
	t.between("max_segments", &m.MaxSegments, 1, mostSegments)
	t.atLeast("max_queued", &m.MaxQueued, 0)
	parse(t, "repeat_window", &m.RepeatWindow, sms.ParseSpan)
	parse(t, "cap", &m.Cap, sms.ParseRate)
	parseList(t, "cap_exempt", &m.CapExempt, campaign)
	parseList(t, "stop_words", &m.Keywords.Stop, keyword)
	parseList(t, "start_words", &m.Keywords.Start, keyword)

	stops := func(word string) bool { return m.Keywords.Intent("", word) == sms.IntentStop }
	if !stops("STOP") {
		m.Keywords.Stop = append(m.Keywords.Stop, "STOP")
	}
	if i := slices.IndexFunc(m.Keywords.Start, stops); i >= 0 {
		t.fail("start_words", "and stop_words both have %q; keep it in one, and set both lists if need be", m.Keywords.Start[i])
	}
}

func (d *Dispatch) read(t *table) {
	t.atLeast("max_attempts", &d.MaxAttempts, 0)
	t.get("backoff", &d.Backoff)
	t.get("max_backoff", &d.MaxBackoff)
	t.get("lease", &d.Lease)
	parse(t, "on_unknown", &d.OnUnknown, oneOf(Hold, Resend))
	if d.Backoff > d.MaxBackoff {
		key := "backoff"
		if !t.has(key) {
			key = "max_backoff"
		}
		t.failAt(t.find(key), "backoff (%v) is longer than max_backoff (%v); shorten the one or lengthen the other", d.Backoff, d.MaxBackoff)
	}
	if d.Lease < minLease {
		t.fail("lease", `must be at least "1s", or sends would outlive it`)
	}
}

func (s *Server) read(t *table, present bool) {
	if present {
		s.Listen = defaultListen
		t.require("token", `"${SMSD_TOKEN}" and set that to a long random text`)
	}
	address := t.as(NeedServer | NeedProviders) // providers are told where to call back
	parse(address, "listen", &s.Listen, listenAddress)
	parse(address, "public_url", &s.PublicURL, publicURL)
	parse(t, "token", &s.Token, bearerToken)
	parseList(t, "queue_tokens", &s.QueueTokens, bearerToken)
	if slices.Contains(s.QueueTokens, s.Token) {
		t.fail("queue_tokens", "has the main token in it, which may do everything; use a different one")
	}
}

func (l *Log) read(t *table) {
	parse(t, "level", &l.Level, oneOf("trace", "debug", "info", "warn", "error"))
}
