package config

import (
	"cmp"

	"smsd/internal/provider"
	"smsd/internal/sms"
)

// SenderAt is the sender that a message goes out with: its own, the provider's, or the default.
func (c *Config) SenderAt(p *Provider, own string) string {
	return cmp.Or(own, p.Sender, c.Messages.Sender)
}

// SegmentsAt is what a provider counts a message as, given the usual count.
func (c *Config) SegmentsAt(p *Provider, to sms.Phone, sender, text string, usual int) int {
	if biller, ok := p.Settings.(provider.Biller); ok {
		return biller.Segments(to, c.SenderAt(p, sender), text)
	}
	return usual
}
