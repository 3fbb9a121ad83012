package aws

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"maps"
	"slices"
	"sync"
	"testing"

	"smsd/internal/provider"
	pt "smsd/internal/provider/providertest"
	"smsd/internal/sms"
)

var signingKey = sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) })

type fields = map[string]string

// fakeSNS serves a signing certificate, and seals envelopes with its key.
type fakeSNS struct {
	*pt.Fake
	key *rsa.PrivateKey
}

func serveSNS(t *testing.T) (fakeSNS, provider.Provider) {
	key, err := signingKey()
	if err != nil {
		t.Fatal(err)
	}
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, &key.PublicKey, key)
	if err != nil {
		t.Fatal(err)
	}
	fake := pt.Serve(t, pt.Answer{Body: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))})
	return fakeSNS{fake, key}, pt.Open(t, settings(fake.URL), pt.Env(t))
}

// seal signs a notification with the signed fields, then changes the others.
func (s fakeSNS) seal(t *testing.T, version string, signed, changed fields) string {
	all := fields{"Type": "Notification", "MessageId": "m1", "Timestamp": "2026-01-01T00:00:00.000Z", "TopicArn": topic, "Message": "{}"}
	maps.Copy(all, signed)
	hash := map[string]crypto.Hash{"1": crypto.SHA1, "2": crypto.SHA256}[version]
	digest := hash.New()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		digest.Write([]byte(name + "\n" + all[name] + "\n"))
	}
	signature, err := rsa.SignPKCS1v15(nil, s.key, hash, digest.Sum(nil))
	if err != nil {
		t.Fatal(err)
	}
	all["Signature"], all["SignatureVersion"] = base64.StdEncoding.EncodeToString(signature), version
	all["SigningCertURL"] = s.URL + "/SimpleNotificationService-abc123.pem"
	maps.Copy(all, changed)
	body, err := json.Marshal(all)
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}

func TestEvents(t *testing.T) {
	sns, p := serveSNS(t)
	for event, want := range map[string]sms.Receipt{
		`"TEXT_SUCCESSFUL","isFinal":true`:   {State: sms.Sent},
		`"TEXT_UNKNOWN","isFinal":true`:      {State: sms.Sent},
		`"TEXT_UNREACHABLE","isFinal":false`: {State: sms.Sent},
		`"TEXT_DELIVERED","isFinal":true`:    {State: sms.Delivered},
		`"TEXT_SPAM","isFinal":true`:         {State: sms.Undelivered, Reason: "SPAM"},
	} {
		want.ProviderID, want.Key = "id-1", pt.Key
		message := `{"messageId":"id-1","context":{"smsd":"` + pt.Key.String() + `"},"eventType":` + event + `}`
		pt.Receives(t, p, pt.Post(""), sns.seal(t, "1", fields{"Message": message}, nil), pt.Receipts(want))
	}
	stop := `{"originationNumber":"+14155550100","destinationNumber":"+15005550006","messageBody":"STOP","inboundMessageId":"in-1"}`
	pt.Receives(t, p, pt.Post(""), sns.seal(t, "2", fields{"Message": stop, "Subject": "s"}, nil),
		pt.Replies(sms.Reply{ProviderID: "in-1", From: "+14155550100", To: "+15005550006", Text: "STOP"}))
	pt.Receives(t, p, pt.Post(""), sns.seal(t, "2", fields{"Message": "Successfully validated SNS topic"}, nil), provider.Inbound{})
	sns.Only(t) // the certificate is fetched once
}

func subscription(url string) fields {
	return fields{"Type": "SubscriptionConfirmation", "Token": "t1", "SubscribeURL": url + "/?Action=ConfirmSubscription&Token=t1"}
}

func TestSubscriptionIsConfirmed(t *testing.T) {
	sns, p := serveSNS(t)
	pt.Receives(t, p, pt.Post(""), sns.seal(t, "1", subscription(sns.URL), nil), provider.Inbound{})
	if calls := sns.Calls(); len(calls) != 2 || calls[1].RequestURI != "/?Action=ConfirmSubscription&Token=t1" {
		t.Errorf("SNS got %+v", calls)
	}
}

func TestForgeries(t *testing.T) {
	sns, p := serveSNS(t)
	elsewhere, _ := serveSNS(t)
	for name, body := range map[string]string{
		"another topic":          sns.seal(t, "2", fields{"TopicArn": topic + "2"}, nil),
		"changed message":        sns.seal(t, "2", nil, fields{"Message": "STOP"}),
		"no signature":           sns.seal(t, "2", nil, fields{"Signature": ""}),
		"unknown version":        sns.seal(t, "2", nil, fields{"SignatureVersion": "3"}),
		"not a certificate path": sns.seal(t, "2", nil, fields{"SigningCertURL": sns.URL + "/?Action=Publish"}),
		"certificate elsewhere":  elsewhere.seal(t, "2", nil, nil),
		"subscription elsewhere": sns.seal(t, "2", subscription(elsewhere.URL), nil),
	} {
		if err := pt.Refuses(t, p, pt.Post(""), body); !errors.Is(err, provider.ErrForged) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if len(elsewhere.Calls()) > 0 {
		t.Error("an envelope had smsd call another host")
	}
}

func TestEventIsRepeatedWhileTheCertificateIsOutOfReach(t *testing.T) {
	sns, p := serveSNS(t)
	sns.Close()
	if err := pt.Refuses(t, p, pt.Post(""), sns.seal(t, "2", nil, nil)); !errors.Is(err, provider.ErrTryLater) {
		t.Errorf("got %v", err)
	}
}
