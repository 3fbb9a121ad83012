// Package tencent sends through Tencent Cloud's SMS API, version 2021-01-11.
package tencent

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"smsd/internal/provider"
	"smsd/internal/provider/china"
	"smsd/internal/provider/httpx"
	"smsd/internal/sms"
)

// Starter is the block that smsd init writes.
const Starter = `secret_id = "${TENCENTCLOUD_SECRET_ID}"
secret_key = "${TENCENTCLOUD_SECRET_KEY}"
sdk_app_id = "${TENCENT_SMS_SDK_APP_ID}"
region = "ap-guangzhou"
sender = "${TENCENT_SIGN_NAME}"   # your approved signature name, without its brackets
rate = "50/s"                     # segments

# Tencent Cloud sends only approved templates. The first placeholder is its {1}, and so on.
# [[template]]
# name = "shipped"
# text = "您的订单{{order}}已发货"
# codes = { main = "1234567" }   # keyed by the provider's name above
`

// Settings are the keys of type = "tencent".
type Settings struct {
	china.Model  `toml:"-"`
	URL          string `toml:"url"`
	SecretID     string `toml:"secret_id"`
	SecretKey    string `toml:"secret_key"`
	SessionToken string `toml:"session_token"`
	SDKAppID     string `toml:"sdk_app_id"`
	Region       string `toml:"region"`
	SenderID     string `toml:"sender_id"` // for messages abroad
}

// NewSettings returns the defaults.
func NewSettings() *Settings {
	return &Settings{URL: "https://sms.tencentcloudapi.com", Region: "ap-guangzhou"}
}

// Validate implements provider.Settings.
func (s *Settings) Validate() error {
	return cmp.Or(httpx.ValidateURL("url", s.URL),
		provider.Required("secret_id", s.SecretID), provider.Required("secret_key", s.SecretKey),
		provider.Required("sdk_app_id", s.SDKAppID), provider.Required("region", s.Region))
}

// Open implements provider.Settings.
func (s *Settings) Open(env provider.Env) (provider.Provider, error) {
	client, err := httpx.New(s.URL, env, s.SecretKey, s.SessionToken)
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

type sendSms struct {
	Phones    []sms.Phone `json:"PhoneNumberSet"`
	AppID     string      `json:"SmsSdkAppId"`
	Template  string      `json:"TemplateId"`
	Values    []string    `json:"TemplateParamSet,omitempty"`
	Signature string      `json:"SignName,omitempty"`
	SenderID  string      `json:"SenderId,omitempty"`
	Ref       string      `json:"SessionContext"`
}

func (g *gateway) Send(ctx context.Context, req provider.Request) sms.Outcome {
	template, ok := china.Fill(g.templates, req)
	if !ok {
		return china.NoTemplate()
	}
	call := sendSms{
		Phones: []sms.Phone{req.To}, AppID: g.SDKAppID, Template: template.Code, Values: byPosition(template),
		Signature: req.From, Ref: req.Key.String(),
	}
	if !china.Mainland(req.To) {
		call.SenderID = g.SenderID
	} else if req.From == "" {
		return httpx.NoSender()
	}
	return g.client.Send(ctx, func(r *httpx.Request) {
		r.SetJSON(call)
		g.sign(r, "SendSms")
	}, judge)
}

// byPosition orders values as their placeholders appear, unless those are {{1}}, {{2}} and so on.
func byPosition(template china.Filled) []string {
	ordered := make([]string, len(template.Values))
	for position := range ordered {
		i := slices.Index(template.Names, strconv.Itoa(position+1))
		if i < 0 {
			return template.Values
		}
		ordered[position] = template.Values[i]
	}
	return ordered
}

// judge looks for a refusal of the call, and then of the one recipient.
func judge(reply httpx.Reply) sms.Outcome {
	response := reply.JSON().Get("Response")
	result := response.Get("Error")
	if !result.IsObject() {
		result = response.Get("SendStatusSet.0")
	}
	code := result.Get("Code").String()
	if strings.EqualFold(code, "Ok") {
		return httpx.Accepted(result.Get("SerialNo").String())
	}
	return codes.Refusal(reply, code, result.Get("Message").String())
}

// Check asks how a sample number is parsed. A key that may only send is refused
// that, but only after it has been recognised.
func (g *gateway) Check(ctx context.Context) (string, error) {
	return g.client.CheckLogin(ctx, func(r *httpx.Request) {
		r.SetJSON(map[string][]string{"PhoneNumberSet": {"+8613800138000"}})
		g.sign(r, "DescribePhoneNumberInfo")
	}, func(reply httpx.Reply) sms.Outcome {
		response := reply.JSON().Get("Response")
		if response.Get("PhoneNumberInfoSet").Exists() || response.Get("Error.Code").String() == "AuthFailure.UnauthorizedOperation" {
			return httpx.Accepted("")
		}
		return judge(reply)
	})
}

func (g *gateway) Close() error { return g.client.Close() }
