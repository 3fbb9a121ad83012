package alibaba

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"smsd/internal/provider"
	pt "smsd/internal/provider/providertest"
	"smsd/internal/sms"
)

const secret, session = "alibaba-key-secret", "alibaba-session-token"

var (
	_ provider.Biller       = (*Settings)(nil)
	_ provider.TemplateOnly = (*Settings)(nil)

	accept = pt.Answer{Body: `{"Code":"OK","Message":"OK","BizId":"id-1"}`}
	nonces sync.Map
)

func settings(url string) *Settings {
	return &Settings{URL: url, AccessKeyID: "LTAI1", AccessKeySecret: secret, SecurityToken: session}
}

// verify works the signature out from what arrived.
func verify(call pt.Call, action string) error {
	query := call.URL.Query()
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(query)) {
		pairs = append(pairs, name+"="+strings.ReplaceAll(url.QueryEscape(query.Get(name)), "+", "%20"))
	}
	names, block := "host", "host:"+call.Host+"\n"
	for _, name := range slices.Sorted(maps.Keys(call.Header)) {
		if lower := strings.ToLower(name); lower == "content-type" || strings.HasPrefix(lower, "x-acs-") {
			names, block = names+";"+lower, block+lower+":"+call.Header.Get(name)+"\n"
		}
	}
	canonical := fmt.Appendf(nil, "%s\n/\n%s\n%s\n%s\n%x", call.Method, strings.Join(pairs, "&"), block, names, sha256.Sum256([]byte(call.Body)))
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "ACS3-HMAC-SHA256\n%x", sha256.Sum256(canonical))

	date, err := time.Parse("2006-01-02T15:04:05Z", call.Header.Get("X-Acs-Date"))
	_, used := nonces.LoadOrStore(call.Header.Get("X-Acs-Signature-Nonce"), true)
	switch {
	case call.Header.Get("Authorization") != fmt.Sprintf("ACS3-HMAC-SHA256 Credential=LTAI1,SignedHeaders=%s,Signature=%x", names, mac.Sum(nil)):
		return errors.New("SignatureDoesNotMatch")
	case err != nil || time.Since(date).Abs() > 15*time.Minute:
		return errors.New("InvalidTimeStamp.Expired")
	case used:
		return errors.New("SignatureNonceUsed")
	case call.Header.Get("X-Acs-Action") != action || call.Header.Get("X-Acs-Version") != "2017-05-25" ||
		call.Header.Get("X-Acs-Security-Token") != session:
		return fmt.Errorf("bad headers %v", call.Header)
	}
	return nil
}

func read(call pt.Call) (pt.Message, error) {
	query := call.URL.Query()
	var params map[string]string
	if json.Unmarshal([]byte(query.Get("TemplateParam")), &params) != nil || query.Get("TemplateCode") != pt.TemplateCode {
		return pt.Message{}, fmt.Errorf("bad template %v", query)
	}
	return pt.Message{
		Key: query.Get("OutId"), To: sms.Phone("+" + query.Get("PhoneNumbers")), From: query.Get("SignName"), Text: pt.Text(params["note"]),
	}, verify(call, "SendSms")
}

func refuse(status int, code string, class sms.Class, scope sms.Scope) pt.Refusal {
	answer := pt.Answer{Status: status, Body: fmt.Sprintf(`{"Code":%q,"Message":"触发流控"}`, code)}
	return pt.Refusal{Answer: answer, Class: class, Scope: scope, Reason: code}
}

func TestConformance(t *testing.T) {
	pt.Run(t, pt.Gateway{
		Settings: func(url string) provider.Settings { return settings(url) },
		Secrets:  []string{secret, session},
		Read:     read,
		Accept:   accept,
		Refusals: []pt.Refusal{
			refuse(200, "isv.MOBILE_NUMBER_ILLEGAL", sms.Permanent, ""),
			refuse(200, "isv.CUSTOMER_REFUSED", sms.OptedOut, ""),
			refuse(400, "Throttling.User", sms.Throttled, ""),
			refuse(200, "isv.BUSINESS_LIMIT_CONTROL", sms.Throttled, sms.ScopeRecipient),
			refuse(200, "isp.SYSTEM_ERROR", sms.Transient, ""),
			refuse(400, "SignatureNonceUsed", sms.InDoubt, ""),
			refuse(200, "isv.AMOUNT_NOT_ENOUGH", sms.Account, ""),
			refuse(404, "InvalidAccessKeyId.NotFound", sms.Account, ""),
			refuse(200, "isv.SMS_SIGNATURE_ILLEGAL", sms.Account, sms.ScopeSender),
			refuse(200, "isv.SMS_TEMPLATE_ILLEGAL", sms.Account, sms.ScopeTemplate),
			{Answer: pt.Answer{Body: `{"Code":"isv.NEW"}`}, Class: sms.Transient, Reason: "error isv.NEW"},
		},
		IsCheck:         func(call pt.Call) error { return verify(call, "QuerySmsSignList") },
		CheckOK:         pt.Answer{Body: `{"Code":"OK","SmsSignList":[]}`},
		Acknowledgement: pt.Answer{Status: 200, Body: `{"code":0,"msg":"ok"}`},
	})
}

// The vector is from Alibaba Cloud's guide to V3 signatures.
func TestSignatureVector(t *testing.T) {
	s := Settings{AccessKeyID: "YourAccessKeyId", AccessKeySecret: "YourAccessKeySecret"}
	got := s.authorization("/", "ImageId=win2019_1809_x64_dtc_zh-cn_40G_alibase_20230811.vhd&RegionId=cn-shanghai", map[string]string{
		"host": "ecs.cn-shanghai.aliyuncs.com", "x-acs-action": "RunInstances", "x-acs-version": "2014-05-26",
		"x-acs-date": "2023-10-26T10:22:32Z", "x-acs-signature-nonce": "3156853299f313e23d1673dc12e1703d",
		"x-acs-content-sha256": emptyHash,
	})
	if !strings.HasSuffix(got, ",Signature=06563a9e1b43f5dfe96b81484da74bceab24a1d853912eee15083a6f0f3283c0") {
		t.Errorf("authorization = %s", got)
	}
}

func TestWhatCannotGoIsHeldWithoutARequest(t *testing.T) {
	fake := pt.Serve(t, accept)
	p := pt.Open(t, settings(fake.URL), pt.Env(t))
	for req, want := range map[*provider.Request]sms.Scope{
		{To: pt.To, From: "Acme", Text: "Free text"}:                   sms.ScopeTemplate,
		{To: pt.To, From: "Acme", Text: "Free text", Template: "note"}: sms.ScopeTemplate,
		{To: pt.To, Text: pt.Text("hello"), Template: "note"}:          sms.ScopeSender,
	} {
		if got := p.Send(t.Context(), *req); got.Class != sms.Account || got.Scope != want || len(fake.Calls()) > 0 {
			t.Errorf("%+v gave %+v", req, got)
		}
	}
}

func TestCallbacks(t *testing.T) {
	p := pt.Open(t, settings(pt.Serve(t, accept).URL), pt.Env(t))
	pt.Receives(t, p, pt.Post(""), `[
		{"phone_number":"13900000000","success":true,"err_code":"DELIVERED","biz_id":"1^0","out_id":"`+pt.Key.String()+`"},
		{"odd":1},
		{"success":false,"err_code":"MK:0001","biz_id":"2^0"},
		{"success":false,"err_code":"USER_REJECT","biz_id":"3^0"}]`,
		pt.Receipts(
			sms.Receipt{ProviderID: "1^0", Key: pt.Key, State: sms.Delivered},
			sms.Receipt{ProviderID: "2^0", State: sms.Undelivered, Reason: "MK:0001"},
			sms.Receipt{ProviderID: "3^0", State: sms.Undelivered, Reason: "USER_REJECT", Fault: sms.OptedOut}))
	for _, from := range []string{"13900000000", "8613900000000"} {
		pt.Receives(t, p, pt.Post(""), `[{"phone_number":"`+from+`","content":"退订","sign_name":"阿里云","sequence_id":9007199254740993}]`,
			pt.Replies(sms.Reply{ProviderID: "9007199254740993", From: pt.To, To: "阿里云", Text: "退订"}))
	}
}
