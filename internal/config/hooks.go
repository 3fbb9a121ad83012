package config

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"smsd/internal/sms"
)

// minHookKey is the least that Standard Webhooks allows, in bytes.
const minHookKey = 24

// credentials matches the user, password and query of a URL.
var credentials = regexp.MustCompile(`[^/]*@|\?.*`)

func readHook(t *table) Hook {
	hook := Hook{Events: slices.Clone(sms.EventTypes)}
	t.require("url", `"https://example.com/sms-events"`)
	t.require("secret", "\"whsec_\" followed by the output of `openssl rand -base64 32`")
	parse(t, "url", &hook.URL, webURL)
	parse(t, "secret", &hook.Secret, hookSecret)
	if n := t.find("url"); n != nil {
		hook.Name = hookName(n.text)
	}
	// Any command can cause an event, and stores it under the hook's name.
	parse(t.as(always), "name", &hook.Name, plainName)
	parseList(t.as(always), "events", &hook.Events, oneOf(sms.EventTypes...))
	t.notEmpty("events")
	return hook
}

// hookName is a digest of the URL as written, since any part of one can be a
// secret. It survives a new password and a new order of the blocks.
func hookName(url string) string {
	digest := sha256.Sum256([]byte(credentials.ReplaceAllString(url, "")))
	return fmt.Sprintf("hook-%x", digest[:4])
}

func hookSecret(text string) (string, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(text, "whsec_"))
	if err != nil || len(key) < minHookKey {
		return "", errors.New("must be whsec_ followed by 24 bytes or more in base64, such as the output of `openssl rand -base64 32`")
	}
	return text, nil
}
