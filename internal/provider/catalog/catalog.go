// Package catalog lists the types of gateway that a [[provider]] block can name.
package catalog

import (
	"smsd/internal/provider"
	"smsd/internal/provider/alibaba"
	"smsd/internal/provider/aws"
	"smsd/internal/provider/httpgw"
	"smsd/internal/provider/smpp"
	"smsd/internal/provider/tencent"
	"smsd/internal/provider/twilio"
	"smsd/internal/provider/vonage"
)

// Gateway is one type of gateway.
type Gateway struct {
	Type string
	// New returns a pointer to a struct with toml tags, its defaults filled in.
	New func() provider.Settings
	// Concurrency is the default for the key of that name.
	Concurrency int
	// Starter is the TOML that smsd init writes after a block's name and type.
	Starter string
}

var gateways = []Gateway{
	{"http", func() provider.Settings { return httpgw.NewSettings() }, 256, httpgw.Starter},
	{"twilio", func() provider.Settings { return twilio.NewSettings() }, 32, twilio.Starter},
	{"vonage", func() provider.Settings { return vonage.NewSettings() }, 16, vonage.Starter},
	{"alibaba", func() provider.Settings { return alibaba.NewSettings() }, 64, alibaba.Starter},
	{"tencent", func() provider.Settings { return tencent.NewSettings() }, 64, tencent.Starter},
	{"aws", func() provider.Settings { return aws.NewSettings() }, 32, aws.Starter},
	{"smpp", smpp.NewSettings, 10, smpp.Starter},
}

// Lookup finds a gateway by the value of a block's type key.
func Lookup(typ string) (Gateway, bool) {
	for _, gateway := range gateways {
		if gateway.Type == typ {
			return gateway, true
		}
	}
	return Gateway{}, false
}

// Types names every gateway.
func Types() []string {
	types := make([]string, len(gateways))
	for i, gateway := range gateways {
		types[i] = gateway.Type
	}
	return types
}
