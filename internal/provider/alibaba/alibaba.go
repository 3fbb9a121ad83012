// Package alibaba sends through Alibaba Cloud's Dysmsapi, version 2017-05-25.
package alibaba

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"

	"smsd/internal/provider"
	"smsd/internal/provider/china"
	"smsd/internal/provider/httpx"
	"smsd/internal/sms"
)

// Starter is the block that smsd init writes.
const Starter = `access_key_id = "${ALIBABA_CLOUD_ACCESS_KEY_ID}"
access_key_secret = "${ALIBABA_CLOUD_ACCESS_KEY_SECRET}"
sender = "${ALIBABA_SIGN_NAME}"   # your approved signature name, without its brackets
rate = "50/s"                     # segments

# Alibaba Cloud sends only approved templates. Name each placeholder as it was approved.
# [[template]]
# name = "shipped"
# text = "您的订单{{order}}已发货"
# codes = { main = "SMS_123456789" }   # keyed by the provider's name above
`

// Settings are the keys of type = "alibaba".
type Settings struct {
	china.Model     `toml:"-"`
	URL             string `toml:"url"`
	AccessKeyID     string `toml:"access_key_id"`
	AccessKeySecret string `toml:"access_key_secret"`
	SecurityToken   string `toml:"security_token"`
}

// NewSettings returns the defaults.
func NewSettings() *Settings { return &Settings{URL: "https://dysmsapi.aliyuncs.com"} }

// Validate implements provider.Settings.
func (s *Settings) Validate() error {
	return cmp.Or(httpx.ValidateURL("url", s.URL),
		provider.Required("access_key_id", s.AccessKeyID), provider.Required("access_key_secret", s.AccessKeySecret))
}

// Open implements provider.Settings.
func (s *Settings) Open(env provider.Env) (provider.Provider, error) {
	client, err := httpx.New(s.URL, env, s.AccessKeySecret, s.SecurityToken)
	if err != nil {
		return nil, err
	}
	return &gateway{Settings: *s, client: client, templates: env.Templates}, nil
}

type gateway struct {
	Settings
	client    *httpx.Client
	templates map[string]provider.Template
}

func (g *gateway) Send(ctx context.Context, req provider.Request) sms.Outcome {
	template, ok := china.Fill(g.templates, req)
	switch {
	case !ok:
		return china.NoTemplate()
	case req.From == "":
		return httpx.NoSender()
	}
	query := url.Values{
		"PhoneNumbers": {req.To.Digits()},
		"SignName":     {req.From},
		"TemplateCode": {template.Code},
		"OutId":        {req.Key.String()},
	}
	if len(template.Names) > 0 {
		query.Set("TemplateParam", parameters(template))
	}
	return g.client.Send(ctx, func(r *httpx.Request) { g.write(r, "SendSms", query) }, judge)
}

func parameters(template china.Filled) string {
	byName := make(map[string]string, len(template.Names))
	for i, name := range template.Names {
		byName[name] = template.Values[i]
	}
	text, _ := json.Marshal(byName) // strings always marshal
	return string(text)
}

func judge(reply httpx.Reply) sms.Outcome {
	answer := reply.JSON()
	code := answer.Get("Code").String()
	if code == "OK" {
		return httpx.Accepted(answer.Get("BizId").String())
	}
	return codes.Refusal(reply, code, answer.Get("Message").String())
}

// Check lists one signature name. A key that may only send is refused that, but
// only after it has been recognised.
func (g *gateway) Check(ctx context.Context) (string, error) {
	return g.client.CheckLogin(ctx, func(r *httpx.Request) {
		g.write(r, "QuerySmsSignList", url.Values{"PageIndex": {"1"}, "PageSize": {"1"}})
	}, func(reply httpx.Reply) sms.Outcome {
		switch reply.JSON().Get("Code").String() {
		case "isp.RAM_PERMISSION_DENY", "NoPermission", "Forbidden.RAM":
			return httpx.Accepted("")
		}
		return judge(reply)
	})
}

func (g *gateway) Close() error { return g.client.Close() }
