package aws

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"smsd/internal/provider"
	pt "smsd/internal/provider/providertest"
	"smsd/internal/sms"
)

const (
	secret, session = "aws/secret+key", "aws-session-token"
	topic           = "arn:aws:sns:eu-west-1:123456789012:smsd"
)

func settings(url string) *Settings {
	s := NewSettings()
	s.URL, s.SNSURL, s.Region, s.ConfigurationSet, s.TopicARNs = url, url, "eu-west-1", "smsd", []string{topic}
	s.AccessKeyID, s.SecretAccessKey, s.SessionToken = "AKIA1", secret, session
	return s
}

// verify works the signature out from what arrived.
func verify(call pt.Call, action string) error {
	header := call.Header.Get
	when, err := time.Parse("20060102T150405Z", header("X-Amz-Date"))
	if err != nil || time.Since(when).Abs() > 5*time.Minute {
		return errors.New("RequestExpired")
	}
	_, names, _ := strings.Cut(header("Authorization"), "SignedHeaders=")
	names, _, _ = strings.Cut(names, ",")
	call.Header.Set("Host", call.Host)
	var block strings.Builder
	for name := range strings.SplitSeq(names, ";") {
		fmt.Fprintf(&block, "%s:%s\n", name, header(name))
	}
	scope := when.Format("20060102") + "/eu-west-1/sms-voice/aws4_request"
	canonical := fmt.Appendf(nil, "%s\n%s\n\n%s\n%s\n%x", call.Method, call.URL.Path, &block, names, sha256.Sum256([]byte(call.Body)))
	toSign := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", header("X-Amz-Date"), scope, sha256.Sum256(canonical))
	sum := []byte("AWS4" + secret)
	for _, text := range append(strings.Split(scope, "/"), toSign) {
		mac := hmac.New(sha256.New, sum)
		mac.Write([]byte(text))
		sum = mac.Sum(nil)
	}
	switch {
	case header("Authorization") != fmt.Sprintf("AWS4-HMAC-SHA256 Credential=AKIA1/%s, SignedHeaders=%s, Signature=%x", scope, names, sum):
		return errors.New("InvalidSignatureException")
	case !strings.HasSuffix(names, "host;x-amz-date;x-amz-security-token;x-amz-target") || header("X-Amz-Security-Token") != session ||
		header("X-Amz-Target") != "PinpointSMSVoiceV2."+action || header("Content-Type") != "application/x-amz-json-1.0":
		return fmt.Errorf("bad headers %v", call.Header)
	}
	return nil
}

func read(call pt.Call) (pt.Message, error) {
	var body struct {
		DestinationPhoneNumber                                              sms.Phone
		OriginationIdentity, MessageBody, MessageType, ConfigurationSetName string
		TimeToLive                                                          json.RawMessage
		Context                                                             map[string]string
	}
	if json.Unmarshal([]byte(call.Body), &body) != nil || body.MessageType != "TRANSACTIONAL" || body.ConfigurationSetName != "smsd" {
		return pt.Message{}, fmt.Errorf("bad body %s", call.Body)
	}
	return pt.Message{
		Key: body.Context["smsd"], To: body.DestinationPhoneNumber, From: body.OriginationIdentity,
		Text: body.MessageBody, Validity: string(body.TimeToLive),
	}, verify(call, "SendTextMessage")
}

func refuse(code string, class sms.Class, scope sms.Scope) pt.Refusal {
	name, reason, _ := strings.Cut(code, ":")
	body := fmt.Sprintf(`{"__type":"com.amazonaws.pinpointsmsvoicev2#%s","Reason":%q,"Message":"no"}`, name, reason)
	return pt.Refusal{Answer: pt.Answer{Status: 400, Body: body}, Class: class, Scope: scope, Reason: code}
}

func TestConformance(t *testing.T) {
	pt.Run(t, pt.Gateway{
		Settings: func(url string) provider.Settings { return settings(url) },
		Secrets:  []string{secret, session},
		Read:     read,
		Accept:   pt.Answer{Body: `{"MessageId":"id-1"}`},
		Validity: "90",
		Refusals: []pt.Refusal{
			refuse("ValidationException:INVALID_PARAMETER", sms.Permanent, ""),
			refuse("ConflictException:DESTINATION_PHONE_NUMBER_BLOCKED_BY_PROTECT_NUMBER_OVERRIDE", sms.Permanent, ""),
			refuse("ConflictException:DESTINATION_PHONE_NUMBER_OPTED_OUT", sms.OptedOut, ""),
			refuse("ThrottlingException", sms.Throttled, ""),
			refuse("InternalServerException", sms.Transient, ""),
			refuse("ServiceQuotaExceededException:MONTHLY_SPEND_LIMIT_REACHED_FOR_TEXT", sms.Account, ""),
			refuse("ValidationException:SENDER_ID_NOT_SUPPORTED", sms.Account, sms.ScopeSender),
			{
				Answer: pt.Answer{Status: 400, Body: `{"__type":"ValidationException","Reason":"INVALID_PARAMETER","Fields":[{"Name":"originationIdentity"}]}`},
				Class:  sms.Account, Scope: sms.ScopeSender, Reason: "ValidationException:INVALID_PARAMETER originationIdentity",
			},
			{
				Answer: pt.Answer{Status: 400, Header: map[string]string{"X-Amzn-ErrorType": "UnrecognizedClientException:http://internal.invalid/"}},
				Class:  sms.Account, Reason: "UnrecognizedClientException",
			},
			{
				Answer: pt.Answer{Status: 400, Body: `{"__type":"ConflictException","Reason":"NEW"}`},
				Class:  sms.Transient, Reason: "HTTP 400 ConflictException:NEW",
			},
		},
		IsCheck:         func(call pt.Call) error { return verify(call, "DescribeAccountAttributes") },
		CheckOK:         pt.Answer{Body: `{"AccountAttributes":[{"Name":"ACCOUNT_TIER","Value":"PRODUCTION"}]}`},
		Acknowledgement: pt.Answer{Status: 200},
	})
}

func TestCheckMentionsTheSandbox(t *testing.T) {
	fake := pt.Serve(t, pt.Answer{Body: `{"AccountAttributes":[{"Name":"ACCOUNT_TIER","Value":"SANDBOX"}]}`})
	confirmed, err := pt.Open(t, settings(fake.URL), pt.Env(t)).(provider.Checker).Check(t.Context())
	if err != nil || !strings.Contains(confirmed, "sandbox") {
		t.Errorf("Check = %q, %v", confirmed, err)
	}
}
