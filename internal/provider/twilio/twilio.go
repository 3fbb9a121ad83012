// Package twilio sends through Twilio's Messages API.
package twilio

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"time"

	"smsd/internal/provider"
	"smsd/internal/provider/httpx"
	"smsd/internal/sms"
)

// Starter is the block that smsd init writes.
const Starter = `account_sid = "${TWILIO_ACCOUNT_SID}"
auth_token = "${TWILIO_AUTH_TOKEN}"
sender = "${TWILIO_FROM}"   # your Twilio number, such as +15005550006
rate = "1/s"                # segments; a US long code takes 1, toll-free 3, a short code 100
# messaging_service_sid = "MG..."   # in place of sender
`

const (
	maxValidity = 10 * time.Hour
	// retryCallbacks is Twilio's switch for repeating a callback that got a 5xx.
	retryCallbacks = "#rc=5&rp=all"
)

// Settings are the keys of type = "twilio".
type Settings struct {
	URL                 string `toml:"url"`
	AccountSID          string `toml:"account_sid"`
	AuthToken           string `toml:"auth_token"` // also signs callbacks
	APIKey              string `toml:"api_key"`
	APISecret           string `toml:"api_secret"`
	MessagingServiceSID string `toml:"messaging_service_sid"`
}

// NewSettings returns the defaults.
func NewSettings() *Settings { return &Settings{URL: "https://api.twilio.com"} }

// Validate implements provider.Settings.
func (s *Settings) Validate() error {
	login := provider.Required("auth_token", s.AuthToken)
	if s.APIKey != "" || s.APISecret != "" {
		login = cmp.Or(provider.Required("api_key", s.APIKey), provider.Required("api_secret", s.APISecret))
	}
	return cmp.Or(httpx.ValidateURL("url", s.URL), provider.Required("account_sid", s.AccountSID), login)
}

// Open implements provider.Settings.
func (s *Settings) Open(env provider.Env) (provider.Provider, error) {
	login := httpx.BasicAuth(cmp.Or(s.APIKey, s.AccountSID), cmp.Or(s.APISecret, s.AuthToken))
	endpoint := httpx.JoinURL(s.URL, "/2010-04-01/Accounts/"+url.PathEscape(s.AccountSID)+"/Messages.json")
	client, err := httpx.New(endpoint, env, s.AuthToken, s.APISecret, login)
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
	if req.From == "" && g.MessagingServiceSID == "" {
		return httpx.NoSender()
	}
	return g.client.Send(ctx, func(r *httpx.Request) {
		r.Header.Set("Authorization", g.login)
		r.SetForm([]httpx.Field{
			{Name: "To", Value: string(req.To)},
			{Name: "From", Value: req.From},
			{Name: "MessagingServiceSid", Value: g.MessagingServiceSID},
			{Name: "Body", Value: req.Text},
			{Name: "StatusCallback", Value: g.statusCallback(req.Key)},
			{Name: "ValidityPeriod", Value: httpx.Validity(req.Validity, time.Second, maxValidity, time.Second)},
		})
	}, judge)
}

func (g *gateway) statusCallback(key sms.Key) string {
	if g.callbackURL == "" {
		return ""
	}
	return g.callbackURL + "?ref=" + key.String() + retryCallbacks
}

func judge(reply httpx.Reply) sms.Outcome {
	if !reply.OK() {
		return refusal(reply)
	}
	answer := reply.JSON()
	sid := answer.Get("sid").String()
	switch {
	case sid == "":
		return refusal(reply)
	case answer.Get("status").String() == "failed":
		return codes.Refusal(reply, cmp.Or(answer.Get("error_code").String(), "failed"), answer.Get("error_message").String())
	}
	return httpx.Accepted(sid)
}

func refusal(reply httpx.Reply) sms.Outcome {
	answer := reply.JSON()
	return codes.Refusal(reply, answer.Get("code").String(), answer.Get("message").String())
}

// Check lists one message, which takes the same credentials as sending.
func (g *gateway) Check(ctx context.Context) (string, error) {
	return g.client.CheckLogin(ctx, func(r *httpx.Request) {
		r.Header.SetMethod(http.MethodGet)
		r.Header.Set("Authorization", g.login)
		r.AddQuery("PageSize", []byte("1"))
	}, func(reply httpx.Reply) sms.Outcome {
		if reply.OK() && reply.JSON().Get("messages").IsArray() {
			return httpx.Accepted("")
		}
		return refusal(reply)
	})
}

func (g *gateway) Close() error { return g.client.Close() }
