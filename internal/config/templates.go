package config

import (
	"errors"
	"strconv"

	"github.com/pelletier/go-toml/v2/unstable"

	"smsd/internal/sms"
)

func (c *Config) readTemplate(t *table) Template {
	template := Template{Codes: map[string]string{}}
	t.require("name", `"shipped"`)
	t.require("text", `"Order {{order}} has shipped"`)
	parse(t, "name", &template.Name, plainName)
	if n := t.find("text"); n != nil {
		// Some providers' consoles show placeholders in the form of an environment variable.
		_, err := expand(n.text)
		if unset, ok := errors.AsType[unsetError](err); ok {
			t.fail("text", "has ${%s}, which is not set in the environment; write a placeholder as {{%[1]s}}", string(unset))
		}
	}
	parse(t, "text", &template.Text, func(text string) (*sms.Template, error) {
		if _, err := filled(text); err != nil {
			return nil, err
		}
		return sms.ParseTemplate(text)
	})

	codes := t.find("codes")
	if codes == nil || !t.expect(codes, "codes", unstable.Table) {
		return template
	}
	for _, provider := range codes.keys() {
		n := codes.fields[provider]
		if _, ok := c.Provider(provider); !ok {
			t.failAt(n, "codes names the provider %q, but no [[provider]] has that name; %s", provider, c.suggestProvider(provider))
		}
		template.Codes[provider], _ = parseNode(t.as(NeedProviders), n, strconv.Quote(provider)+" in codes", filled)
	}
	return template
}

func (c *Config) suggestProvider(word string) string {
	if len(c.Providers) == 0 {
		return "add one"
	}
	names := make([]string, len(c.Providers))
	for i, p := range c.Providers {
		names[i] = p.Name
	}
	return suggest(word, names)
}

// Checker is the check that every way in applies to a message.
func (c *Config) Checker() sms.Checker {
	checker := sms.Checker{Region: c.Messages.Region, MaxSegments: c.Messages.MaxSegments}
	for _, template := range c.Templates {
		checker.Templates = append(checker.Templates, sms.Approved{Name: template.Name, Text: template.Text})
	}
	return checker
}
