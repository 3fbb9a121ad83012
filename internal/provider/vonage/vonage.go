// Package vonage sends through Vonage's SMS API.
package vonage

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"smsd/internal/provider"
	"smsd/internal/provider/httpx"
	"smsd/internal/sms"
)

// Starter is the block that smsd init writes.
const Starter = `api_key = "${VONAGE_API_KEY}"
api_secret = "${VONAGE_API_SECRET}"
sender = "${VONAGE_FROM}"   # your Vonage number, or a name where the country allows one
rate = "1/s"                # segments; a US number takes 1, and an account at most 30
# signature_secret = "${VONAGE_SIGNATURE_SECRET}"   # if Vonage signs your callbacks
`

const (
	sendPath       = "/sms/json"
	minValidity    = 20 * time.Second
	maxValidity    = 7 * 24 * time.Hour
	maxCallbackURL = 100
)

// Settings are the keys of type = "vonage".
type Settings struct {
	URL             string `toml:"url"`
	APIKey          string `toml:"api_key"`
	APISecret       string `toml:"api_secret"`
	SignatureSecret string `toml:"signature_secret"`
	SignatureMethod string `toml:"signature_method"`
}

// NewSettings returns the defaults.
func NewSettings() *Settings {
	return &Settings{URL: "https://rest.nexmo.com", SignatureMethod: plainMD5}
}

// Validate implements provider.Settings.
func (s *Settings) Validate() error {
	if _, known := hashes[s.SignatureMethod]; !known {
		methods := strings.Join(slices.Sorted(maps.Keys(hashes)), ", ")
		return &provider.SettingError{Key: "signature_method", Problem: "must be one of " + methods}
	}
	return cmp.Or(httpx.ValidateURL("url", s.URL),
		provider.Required("api_key", s.APIKey), provider.Required("api_secret", s.APISecret))
}

// Open implements provider.Settings.
func (s *Settings) Open(env provider.Env) (provider.Provider, error) {
	login := httpx.BasicAuth(s.APIKey, s.APISecret)
	client, err := httpx.New(httpx.JoinURL(s.URL, sendPath), env, s.APISecret, s.SignatureSecret, login)
	if err != nil {
		return nil, err
	}
	return &gateway{Settings: *s, client: client, login: login, callbackURL: env.CallbackURL}, nil
}

type gateway struct {
	Settings
	client      *httpx.Client
	login       string
	callbackURL string
}

func (g *gateway) Send(ctx context.Context, req provider.Request) sms.Outcome {
	switch {
	case len(req.Accepted) > 0:
		return partlyAccepted(req.Accepted, "")
	case req.From == "":
		return httpx.NoSender()
	}
	kind := "text"
	if sms.Measure(req.Text).Encoding == sms.UCS2 {
		kind = "unicode"
	}
	callback := g.callbackURL
	if len(callback) > maxCallbackURL {
		callback = "" // Vonage falls back on the account's own setting
	}
	return g.client.Send(ctx, func(r *httpx.Request) {
		r.Header.Set("Authorization", g.login)
		r.SetForm([]httpx.Field{
			{Name: "to", Value: req.To.Digits()},
			{Name: "from", Value: strings.TrimPrefix(req.From, "+")},
			{Name: "text", Value: req.Text},
			{Name: "type", Value: kind},
			{Name: "client-ref", Value: req.Key.String()},
			{Name: "callback", Value: callback},
			{Name: "ttl", Value: httpx.Validity(req.Validity, minValidity, maxValidity, time.Millisecond)},
		})
	}, judge)
}

// judge reads one answer for each part of the message.
func judge(reply httpx.Reply) sms.Outcome {
	var ids []string
	var code, detail string
	parts := reply.JSON().Get("messages").Array()
	readable := true
	for _, part := range parts {
		switch status, id := part.Get("status").String(), part.Get("message-id").String(); {
		case status == "0" && id != "":
			ids = append(ids, id)
		case status == "0" || status == "":
			readable = false
		case code == "":
			code, detail = status, part.Get("error-text").String()
		}
	}
	if !readable {
		code, detail = "", ""
	}
	if len(ids) == 0 {
		return sendCodes.Refusal(reply, code, detail)
	}
	if len(ids) < len(parts) {
		refusal := sendCodes.Refusal(reply, code, detail)
		return partlyAccepted(ids, refusal.Reason+": "+refusal.Detail)
	}
	return sms.Outcome{Class: sms.Accepted, IDs: ids}
}

// partlyAccepted ends the message. Vonage cannot send the missing parts alone,
// and sending it whole would repeat the others.
func partlyAccepted(ids []string, detail string) sms.Outcome {
	return sms.Outcome{Class: sms.Permanent, IDs: ids, Reason: "only some parts were accepted", Detail: detail}
}

// Check asks for the balance.
func (g *gateway) Check(ctx context.Context) (string, error) {
	confirmed, err := g.client.CheckLogin(ctx, func(r *httpx.Request) {
		r.Header.SetMethod(http.MethodGet)
		r.Header.Set("Authorization", g.login)
		r.Target = []byte(strings.TrimSuffix(g.client.Path(), sendPath) + "/account/get-balance")
	}, func(reply httpx.Reply) sms.Outcome {
		if reply.OK() && reply.JSON().Get("value").Exists() {
			return httpx.Accepted("")
		}
		return sendCodes.Refusal(reply, "", "")
	})
	if err == nil && len(g.callbackURL) > maxCallbackURL {
		confirmed += fmt.Sprintf("; the callback URL is over %d characters, so set it in Vonage's dashboard", maxCallbackURL)
	}
	return confirmed, err
}

func (g *gateway) Close() error { return g.client.Close() }
