package config

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"smsd/internal/provider/catalog"
	"smsd/internal/sms"
)

// StarterOptions are the choices that smsd init offers. Each may be left out.
type StarterOptions struct {
	Provider    string // a type of gateway; http by default
	Region      string
	DatabaseURL string
	Server      bool // whether [server] is switched on
}

const starterText = `# Settings for smsd. Test them with: smsd check
# Any string can read the environment, as in "${NAME}".

[database]
%[1]s
[messages]
%[2]s
# The HTTP API, the dashboard and providers' callbacks (receipts and STOP replies).
%[3]s[server]
%[3]slisten = %[4]q
%[3]stoken = %[5]q
# public_url = "https://sms.example.com"   # where providers can reach it

[[provider]]
name = "main"
type = %[6]q
callback_token = %[7]q   # callbacks arrive at /callbacks/main/TOKEN
%[8]s`

// Starter returns the text of a first settings file, with new tokens in it.
func Starter(options StarterOptions) (string, error) {
	typ, err := oneOf(catalog.Types()...)(cmp.Or(options.Provider, "http"))
	if err != nil {
		return "", fmt.Errorf("provider: %w", err)
	}
	gateway, _ := catalog.Lookup(typ)

	database, err := toml.Marshal(map[string]string{"url": cmp.Or(options.DatabaseURL, defaultDatabase)})
	if err != nil {
		return "", err
	}
	region := "# region = \"US\"   # the country of numbers that have no country code\n"
	if options.Region != "" {
		code, err := sms.ParseRegion(options.Region)
		if err != nil {
			return "", fmt.Errorf("region: %w", err)
		}
		region = strings.Replace(region, `# region = "US"`, fmt.Sprintf("region = %q", code), 1)
	}
	server := "# "
	if options.Server {
		server = ""
	}
	text := fmt.Sprintf(starterText, database, region, server, defaultListen, rand.Text(), typ, rand.Text(), gateway.Starter)

	// Of what went in, only the database URL has not been checked.
	_, err = Parse(text, "", 0)
	if fault, ok := errors.AsType[*Error](err); ok {
		return "", errors.New("database " + fault.Problem)
	}
	return text, err
}
