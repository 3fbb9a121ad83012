// Package aws sends through AWS End User Messaging SMS, version 2. It uses the
// SDK's signer alone, since the SDK's client cannot say whether a request left.
package aws

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/aws/smithy-go/aws-http-auth/credentials"
	"github.com/aws/smithy-go/aws-http-auth/sigv4"

	"smsd/internal/provider"
	"smsd/internal/provider/httpx"
	"smsd/internal/sms"
)

// Starter is the block that smsd init writes.
const Starter = `region = "us-east-1"
access_key_id = "${AWS_ACCESS_KEY_ID}"
secret_access_key = "${AWS_SECRET_ACCESS_KEY}"
sender = "${AWS_SMS_SENDER}"   # a number, sender id or pool
rate = "1/s"                   # segments; a US long code takes 1, toll-free 3, a short code 100
# message_type = "PROMOTIONAL"   # the default is TRANSACTIONAL
# configuration_set = "smsd"     # for receipts, with an SNS topic as its event destination
# topic_arns = ["arn:aws:sns:us-east-1:123456789012:smsd"]
`

const (
	minValidity = 5 * time.Second
	maxValidity = 72 * time.Hour
	refKey      = "smsd" // holds our key in a message's context
)

// MessageType is AWS's division of traffic.
type MessageType string

// The message types.
const (
	Transactional MessageType = "TRANSACTIONAL"
	Promotional   MessageType = "PROMOTIONAL"
)

// Settings are the keys of type = "aws".
type Settings struct {
	URL              string      `toml:"url"` // the region's endpoint, unless set
	Region           string      `toml:"region"`
	AccessKeyID      string      `toml:"access_key_id"`
	SecretAccessKey  string      `toml:"secret_access_key"`
	SessionToken     string      `toml:"session_token"`
	MessageType      MessageType `toml:"message_type"`
	ConfigurationSet string      `toml:"configuration_set"`
	TopicARNs        []string    `toml:"topic_arns"`
	SNSURL           string      `toml:"sns_url"` // the region's endpoint, unless set
}

// NewSettings returns the defaults.
func NewSettings() *Settings { return &Settings{MessageType: Transactional} }

var regionName = regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d+$`)

// Validate implements provider.Settings.
func (s *Settings) Validate() error {
	if !regionName.MatchString(s.Region) {
		return &provider.SettingError{Key: "region", Problem: `must be an AWS region, such as "us-east-1"`}
	}
	if s.MessageType != Transactional && s.MessageType != Promotional {
		return &provider.SettingError{Key: "message_type", Problem: `must be "TRANSACTIONAL" or "PROMOTIONAL"`}
	}
	return cmp.Or(httpx.ValidateURL("url", s.smsURL()), httpx.ValidateURL("sns_url", s.snsURL()),
		provider.Required("access_key_id", s.AccessKeyID), provider.Required("secret_access_key", s.SecretAccessKey))
}

func (s *Settings) smsURL() string {
	return cmp.Or(s.URL, "https://sms-voice."+s.Region+".amazonaws.com")
}

func (s *Settings) snsURL() string {
	return strings.TrimRight(cmp.Or(s.SNSURL, "https://sns."+s.Region+".amazonaws.com"), "/")
}

// Open implements provider.Settings.
func (s *Settings) Open(env provider.Env) (provider.Provider, error) {
	client, err := httpx.New(s.smsURL(), env, s.SecretAccessKey, s.SessionToken)
	if err != nil {
		return nil, err
	}
	endpoint, err := url.Parse(s.smsURL())
	if err != nil {
		return nil, err
	}
	sns, err := newSNS(s.snsURL(), s.TopicARNs)
	if err != nil {
		return nil, err
	}
	return &gateway{Settings: *s, client: client, endpoint: endpoint, sns: sns}, nil
}

type gateway struct {
	Settings
	client   *httpx.Client
	endpoint *url.URL
	sns      *sns
}

type sendTextMessage struct {
	To               sms.Phone         `json:"DestinationPhoneNumber"`
	From             string            `json:"OriginationIdentity,omitempty"`
	Text             string            `json:"MessageBody"`
	Type             MessageType       `json:"MessageType"`
	ConfigurationSet string            `json:"ConfigurationSetName,omitempty"`
	TimeToLive       json.Number       `json:"TimeToLive,omitempty"`
	Context          map[string]string `json:"Context"`
}

func (g *gateway) Send(ctx context.Context, req provider.Request) sms.Outcome {
	call := sendTextMessage{
		To: req.To, From: req.From, Text: req.Text, Type: g.MessageType, ConfigurationSet: g.ConfigurationSet,
		TimeToLive: json.Number(httpx.Validity(req.Validity, minValidity, maxValidity, time.Second)),
		Context:    map[string]string{refKey: req.Key.String()},
	}
	return g.client.Send(ctx, func(r *httpx.Request) {
		r.SetJSON(call)
		g.sign(r, "SendTextMessage")
	}, func(reply httpx.Reply) sms.Outcome {
		if id := reply.JSON().Get("MessageId").String(); reply.OK() && id != "" {
			return httpx.Accepted(id)
		}
		return refusal(reply)
	})
}

// sign makes r, whose body is written, a signed call of an action.
func (g *gateway) sign(r *httpx.Request, action string) {
	signed := &http.Request{Method: http.MethodPost, URL: g.endpoint, Header: http.Header{
		"Content-Type": {"application/x-amz-json-1.0"},
		"X-Amz-Target": {"PinpointSMSVoiceV2." + action},
	}}
	hash := sha256.Sum256(r.Body)
	// The signer can fail only in reading a body, and it is given the hash instead.
	_ = sigv4.New().SignRequest(&sigv4.SignRequestInput{
		Request: signed, PayloadHash: hash[:], Service: "sms-voice", Region: g.Region,
		Credentials: credentials.Credentials{
			AccessKeyID: g.AccessKeyID, SecretAccessKey: g.SecretAccessKey, SessionToken: g.SessionToken,
		},
	})
	for name, values := range signed.Header {
		r.Header.Set(name, values[0])
	}
}

// Check describes the account. A key that may only send is refused that, but
// only after it has been recognised.
func (g *gateway) Check(ctx context.Context) (string, error) {
	sandbox := false
	confirmed, err := g.client.CheckLogin(ctx, func(r *httpx.Request) {
		r.SetJSON(struct{}{})
		g.sign(r, "DescribeAccountAttributes")
	}, func(reply httpx.Reply) sms.Outcome {
		attributes := reply.JSON().Get("AccountAttributes")
		sandbox = attributes.Get(`#(Name=="ACCOUNT_TIER").Value`).String() == "SANDBOX"
		if attributes.Exists() || exception(reply) == "AccessDeniedException" {
			return httpx.Accepted("")
		}
		return refusal(reply)
	})
	if sandbox {
		confirmed += "; the account is in the sandbox, so it can text only verified numbers"
	}
	return confirmed, err
}

func (g *gateway) Close() error { return cmp.Or(g.client.Close(), g.sns.client.Close()) }
