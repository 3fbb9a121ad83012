// Package httpgw sends through any HTTP gateway that its settings can describe.
package httpgw

import (
	"errors"

	"smsd/internal/provider"
)

// Starter is the block that smsd init writes.
const Starter = `url = "${SMS_GATEWAY_URL}"   # gets a JSON POST of {"id", "to", "from", "text"}
rate = "10/s"                # segments; the most that your gateway allows
# sender = "Acme"
# headers = { Authorization = "Bearer ${SMS_GATEWAY_KEY}" }
`

// Settings are the keys of type = "http".
type Settings struct {
	URL     string            `toml:"url"`
	Method  string            `toml:"method"`
	Headers map[string]string `toml:"headers"`
}

// NewSettings returns the defaults.
func NewSettings() *Settings { return &Settings{Method: "POST"} }

// Validate implements provider.Settings.
func (s *Settings) Validate() error {
	if s.URL == "" {
		return &provider.SettingError{Key: "url", Problem: "is required"}
	}
	return nil
}

// Open implements provider.Settings.
func (s *Settings) Open(provider.Env) (provider.Provider, error) {
	return nil, errors.New("the http provider cannot send yet")
}
