package tencent

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tencentcloud/tencentcloud-sdk-go/tencentcloud/common"
	sdkhttp "github.com/tencentcloud/tencentcloud-sdk-go/tencentcloud/common/http"
	"github.com/tencentcloud/tencentcloud-sdk-go/tencentcloud/common/profile"

	"smsd/internal/provider"
	pt "smsd/internal/provider/providertest"
	"smsd/internal/sms"
)

const secret, session = "tencent-secret-key", "tencent-session-token"

var (
	_ provider.Biller       = (*Settings)(nil)
	_ provider.TemplateOnly = (*Settings)(nil)

	accept = pt.Answer{Body: `{"Response":{"SendStatusSet":[{"SerialNo":"id-1","Fee":1,"Code":"Ok"}],"RequestId":"r"}}`}
)

func settings(url string) *Settings {
	s := NewSettings()
	s.URL, s.SecretID, s.SecretKey, s.SessionToken, s.SDKAppID = url, "AKID1", secret, session, "1400000000"
	return s
}

// verify works the signature out from what arrived.
func verify(call pt.Call, action string) error {
	header := call.Header.Get
	seconds, _ := strconv.ParseInt(header("X-TC-Timestamp"), 10, 64)
	date := time.Unix(seconds, 0).UTC().Format(time.DateOnly)
	canonical := fmt.Appendf(nil, "%s\n/\n\ncontent-type:%s\nhost:%s\n\ncontent-type;host\n%x",
		call.Method, header("Content-Type"), call.Host, sha256.Sum256([]byte(call.Body)))
	toSign := fmt.Sprintf("TC3-HMAC-SHA256\n%d\n%s/sms/tc3_request\n%x", seconds, date, sha256.Sum256(canonical))
	sum := []byte("TC3" + secret)
	for _, text := range []string{date, "sms", "tc3_request", toSign} {
		mac := hmac.New(sha256.New, sum)
		mac.Write([]byte(text))
		sum = mac.Sum(nil)
	}
	switch {
	case header("Authorization") != fmt.Sprintf("TC3-HMAC-SHA256 Credential=AKID1/%s/sms/tc3_request, SignedHeaders=content-type;host, Signature=%x", date, sum):
		return errors.New("AuthFailure.SignatureFailure")
	case time.Since(time.Unix(seconds, 0)).Abs() > 5*time.Minute:
		return errors.New("AuthFailure.SignatureExpire")
	case header("X-TC-Action") != action || header("X-TC-Version") != "2021-01-11" ||
		header("X-TC-Region") != "ap-guangzhou" || header("X-TC-Token") != session:
		return fmt.Errorf("bad headers %v", call.Header)
	}
	return nil
}

// The check that our requests pass must pass those of Tencent's own SDK.
func TestTheFakeAgreesWithTheSDK(t *testing.T) {
	fake := pt.Serve(t, accept)
	options := profile.NewClientProfile()
	options.HttpProfile.Scheme, options.HttpProfile.Endpoint = "HTTP", strings.TrimPrefix(fake.URL, "http://")
	options.DisableRegionBreaker = true
	client := common.NewCommonClient(common.NewTokenCredential("AKID1", secret, session), "ap-guangzhou", options)
	request := sdkhttp.NewCommonRequest("sms", "2021-01-11", "SendSms")
	if err := errors.Join(request.SetActionParameters(`{"SignName":"腾讯云"}`), client.Send(request, sdkhttp.NewCommonResponse())); err != nil {
		t.Fatal(err)
	}
	if err := verify(fake.Only(t), "SendSms"); err != nil {
		t.Error(err)
	}
}

func read(call pt.Call) (pt.Message, error) {
	var body struct {
		Phones                   []sms.Phone `json:"PhoneNumberSet"`
		Values                   []string    `json:"TemplateParamSet"`
		AppID                    string      `json:"SmsSdkAppId"`
		Template                 string      `json:"TemplateId"`
		SignName, SessionContext string
	}
	if json.Unmarshal([]byte(call.Body), &body) != nil || len(body.Phones) != 1 || len(body.Values) != 1 ||
		body.AppID != "1400000000" || body.Template != pt.TemplateCode {
		return pt.Message{}, fmt.Errorf("bad body %s", call.Body)
	}
	return pt.Message{Key: body.SessionContext, To: body.Phones[0], From: body.SignName, Text: pt.Text(body.Values[0])}, verify(call, "SendSms")
}

func TestConformance(t *testing.T) {
	var refusals []pt.Refusal
	for _, r := range []pt.Refusal{
		{Reason: "InvalidParameterValue.IncorrectPhoneNumber", Class: sms.Permanent},
		{Reason: "FailedOperation.PhoneNumberInBlacklist", Class: sms.OptedOut},
		{Reason: "RequestLimitExceeded.UinLimitExceeded", Class: sms.Throttled},
		{Reason: "LimitExceeded.PhoneNumberDailyLimit", Class: sms.Throttled, Scope: sms.ScopeRecipient},
		{Reason: "LimitExceeded.AppCountryOrRegionDailyLimit", Class: sms.Throttled, Scope: sms.ScopeCountry},
		{Reason: "FailedOperation.MarketingSendTimeConstraint", Class: sms.Throttled, Scope: sms.ScopeTemplate},
		{Reason: "InternalError.OtherError", Class: sms.Transient},
		{Reason: "InternalError.Timeout", Class: sms.InDoubt},
		{Reason: "AuthFailure.SignatureFailure", Class: sms.Account},
		{Reason: "UnauthorizedOperation.SerivceSuspendDueToArrears", Class: sms.Account},
		{Reason: "FailedOperation.SignatureIncorrectOrUnapproved", Class: sms.Account, Scope: sms.ScopeSender},
		{Reason: "FailedOperation.TemplateUnapprovedOrNotExist", Class: sms.Account, Scope: sms.ScopeTemplate},
	} {
		for _, shape := range []string{`{"Response":{"Error":{"Code":%q}}}`, `{"Response":{"SendStatusSet":[{"SerialNo":"","Code":%q}]}}`} {
			r.Answer.Body = fmt.Sprintf(shape, r.Reason)
			refusals = append(refusals, r)
		}
	}
	pt.Run(t, pt.Gateway{
		Settings:        func(url string) provider.Settings { return settings(url) },
		Secrets:         []string{secret, session},
		Read:            read,
		Accept:          accept,
		Refusals:        refusals,
		IsCheck:         func(call pt.Call) error { return verify(call, "DescribePhoneNumberInfo") },
		CheckOK:         pt.Answer{Body: `{"Response":{"PhoneNumberInfoSet":[{"Code":"Ok"}]}}`},
		Acknowledgement: pt.Answer{Status: 200, Body: `{"result":0,"errmsg":"OK"}`},
	})
}

func TestParametersGoByPosition(t *testing.T) {
	for approved, want := range map[string]string{
		"{{name}}，您的订单{{order}}已发货": `["小明","A17"]`,
		"{{2}}，您的订单{{1}}已发货":        `["A17","小明"]`,
	} {
		text, err := sms.ParseTemplate(approved)
		if err != nil {
			t.Fatal(err)
		}
		fake := pt.Serve(t, accept)
		p := pt.Open(t, settings(fake.URL), provider.Env{Templates: map[string]provider.Template{"shipped": {Code: "1", Text: text}}})
		p.Send(t.Context(), provider.Request{To: pt.To, From: "腾讯云", Text: "小明，您的订单A17已发货", Template: "shipped"})
		if body := fake.Only(t).Body; !strings.Contains(body, `"TemplateParamSet":`+want) {
			t.Errorf("%s gave %s", approved, body)
		}
	}
}

func TestCallbacks(t *testing.T) {
	p := pt.Open(t, settings(pt.Serve(t, accept).URL), pt.Env(t))
	pt.Receives(t, p, pt.Post(""), `[
		{"report_status":"SUCCESS","errmsg":"DELIVRD","sid":"1:a","ext":"`+pt.Key.String()+`"},
		{"report_status":"FAIL","errmsg":"UNDELIV","sid":"1:b"}]`,
		pt.Receipts(
			sms.Receipt{ProviderID: "1:a", Key: pt.Key, State: sms.Delivered},
			sms.Receipt{ProviderID: "1:b", State: sms.Undelivered, Reason: "UNDELIV"}))

	reply := func(second int) sms.Reply {
		body := fmt.Appendf(nil, `{"nationcode":"86","mobile":"13900000000","text":"TD","sign":"腾讯云","time":%d}`, second)
		in, err := p.(provider.Receiver).ParseCallback(pt.Post(""), body)
		if err != nil || len(in.Replies) != 1 {
			t.Fatalf("got %+v, %v", in, err)
		}
		return in.Replies[0]
	}
	if first := reply(1); first.From != pt.To || first.Text != "TD" || first != reply(1) || first.ProviderID == reply(2).ProviderID {
		t.Errorf("a repeated callback must have the same id, and a later reply another: %+v", first)
	}
}
