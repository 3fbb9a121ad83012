// Package config reads and checks smsd's settings.
package config

import (
	"time"

	"smsd/internal/provider"
	"smsd/internal/sms"
)

// Config is a settings file, checked and with its defaults filled in.
type Config struct {
	Path      string // empty for Default
	Database  Database
	Messages  Messages
	Dispatch  Dispatch
	Server    Server
	Log       Log
	Providers []Provider
	Templates []Template
	Redis     []Redis
	Hooks     []Hook
}

// Database is the [database] table.
type Database struct {
	URL    string        // a SQLite path in it is absolute
	Retain time.Duration // how long history is kept; zero is for ever
}

// Messages is the [messages] table.
type Messages struct {
	Region       sms.Region
	Sender       string
	MaxSegments  int
	MaxQueued    int // zero is no limit
	RepeatWindow time.Duration
	Cap          sms.Rate // messages to one recipient; zero is no limit
	CapExempt    []string // campaigns
	Keywords     sms.Keywords
}

// OnUnknown is what happens to a message that may have gone out.
type OnUnknown string

// The choices of on_unknown.
const (
	Hold   OnUnknown = "hold"
	Resend OnUnknown = "resend"
)

// Dispatch is the [dispatch] table.
type Dispatch struct {
	MaxAttempts int // zero retries until success
	Backoff     time.Duration
	MaxBackoff  time.Duration
	Lease       time.Duration
	OnUnknown   OnUnknown
}

// Server is the [server] table. Nothing listens when Listen is empty.
type Server struct {
	Listen      string
	PublicURL   string
	Token       string
	QueueTokens []string // may only queue messages
}

// Log is the [log] table.
type Log struct {
	Level string // a zerolog level
}

// Provider is one [[provider]] block.
type Provider struct {
	Name            string
	Type            string
	Rate            sms.Rate // zero is unlimited
	Concurrency     int
	Timeout         time.Duration
	Cooldown        time.Duration
	BreakerFailures int     // in a row
	BreakerRatio    float64 // of the recent calls
	Price           sms.Money
	Sender          string
	Idempotent      bool
	CallbackToken   string
	Countries       []sms.Region
	Campaigns       []string
	Weight          int
	Simulated       bool // it points at smsd simulate, and reports say so
	Settings        provider.Settings
}

// Template is one [[template]] block.
type Template struct {
	Name  string
	Text  *sms.Template
	Codes map[string]string // by provider name
}

// Redis is one [[redis]] block.
type Redis struct {
	URL      string
	List     string
	DeadList string
}

// Hook is one [[hook]] block.
type Hook struct {
	Name   string
	URL    string
	Secret string
	Events []sms.EventType
}
