package config

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"

	"smsd/internal/provider"
	"smsd/internal/provider/catalog"
	"smsd/internal/sms"
)

const (
	mostConcurrency = 10_000
	mostWeight      = 1_000_000
)

func readProvider(t *table) Provider {
	p := Provider{Timeout: 30 * time.Second, Cooldown: 10 * time.Second, BreakerFailures: 5, BreakerRatio: 0.5}
	t.require("type", `"TYPE", which is one of `+strings.Join(catalog.Types(), ", "))
	parse(t.as(always), "type", &p.Type, oneOf(catalog.Types()...))
	gateway, ok := catalog.Lookup(p.Type)
	if !ok {
		for key := range t.node.fields {
			t.known[key] = true // without a type there is no telling
		}
		return p
	}
	p.Name, p.Concurrency = p.Type, gateway.Concurrency
	parse(t.as(always), "name", &p.Name, plainName)

	t.require("rate", `"10/s", with the most that the provider allows, or "unlimited"`)
	parse(t, "rate", &p.Rate, sms.ParseRate)
	t.between("concurrency", &p.Concurrency, 1, mostConcurrency)
	t.get("timeout", &p.Timeout)
	t.get("cooldown", &p.Cooldown)
	t.atLeast("breaker_failures", &p.BreakerFailures, 1)
	if t.get("breaker_ratio", &p.BreakerRatio) && !(p.BreakerRatio > 0 && p.BreakerRatio <= 1) {
		t.fail("breaker_ratio", "must be above 0 and at most 1, as in 0.5")
	}
	readPrice(t, &p.Price)
	parse(t, "sender", &p.Sender, line(maxProviderSender))
	if t.get("idempotent", &p.Idempotent) && p.Idempotent && p.Type != "http" {
		t.fail("idempotent", "would text people twice, since only the http type sends an Idempotency-Key; remove it")
	}
	parse(t.as(NeedProviders|NeedServer), "callback_token", &p.CallbackToken, pathToken)
	parseList(t, "countries", &p.Countries, sms.ParseRegion)
	parseList(t, "campaigns", &p.Campaigns, campaign)
	t.notEmpty("countries", "campaigns")
	t.between("weight", &p.Weight, 0, mostWeight)
	t.get("simulated", &p.Simulated)

	p.Settings = gateway.New()
	t.fill(reflect.ValueOf(p.Settings).Elem())
	if t.needed() {
		validate(t, p.Settings)
	}
	return p
}

// readPrice works from the digits as written, since most prices have no exact float.
func readPrice(t *table, price *sms.Money) {
	if n := t.find("price"); n != nil && (n.kind == unstable.Float || n.kind == unstable.Integer) {
		n.kind, n.text = unstable.String, strings.ReplaceAll(n.text, "_", "")
	}
	parse(t, "price", price, sms.ParseMoney)
}

// notEmpty refuses [] for lists where it could mean either none or all.
func (t *table) notEmpty(keys ...string) {
	for _, key := range keys {
		if n := t.find(key); n != nil && n.kind == unstable.Array && len(n.items) == 0 {
			t.fail(key, "is empty; name some, or remove the key to allow all")
		}
	}
}

func validate(t *table, settings provider.Settings) {
	err := settings.Validate()
	if setting, ok := errors.AsType[*provider.SettingError](err); ok {
		t.fail(setting.Key, "%s", setting.Problem)
	} else if err != nil {
		t.failAt(t.node, "%v", err)
	}
}

// Provider finds a provider by its name.
func (c *Config) Provider(name string) (Provider, bool) {
	i := slices.IndexFunc(c.Providers, func(p Provider) bool { return p.Name == name })
	if i < 0 {
		return Provider{}, false
	}
	return c.Providers[i], true
}

// Env is what p's gateway is opened with, apart from its Store.
func (c *Config) Env(p Provider) provider.Env {
	env := provider.Env{Timeout: p.Timeout, Concurrency: p.Concurrency, Idempotent: p.Idempotent, Templates: map[string]provider.Template{}}
	for _, template := range c.Templates {
		if code, ok := template.Codes[p.Name]; ok {
			env.Templates[template.Name] = provider.Template{Code: code, Text: template.Text}
		}
	}
	if c.Server.Listen != "" && c.Server.PublicURL != "" {
		env.CallbackURL = c.Server.PublicURL + "/callbacks/" + p.Name
		if p.CallbackToken != "" {
			env.CallbackURL += "/" + p.CallbackToken
		}
	}
	return env
}
