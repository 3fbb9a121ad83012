package twilio

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"smsd/internal/provider"
	"smsd/internal/provider/httpx"
	"smsd/internal/sms"
)

// Signed is false with an API key alone, since only the auth token can check a signature.
func (g *gateway) Signed() bool { return g.AuthToken != "" }

// Acknowledge answers with TwiML that sends nothing.
func (g *gateway) Acknowledge(w http.ResponseWriter) { httpx.Acknowledge(w, "text/xml", "<Response/>") }

func (g *gateway) ParseCallback(r *http.Request, body []byte) (in provider.Inbound, err error) {
	fields, err := url.ParseQuery(string(body))
	if g.Signed() && (err != nil || !g.genuine(r, fields)) {
		return in, provider.ErrForged
	}
	if err != nil {
		return in, errors.New("the callback is not a form")
	}
	if r.Method == http.MethodGet {
		fields = r.URL.Query()
	}

	sid, status := fields.Get("MessageSid"), cmp.Or(fields.Get("MessageStatus"), fields.Get("SmsStatus"))
	switch {
	case sid == "":
		err = httpx.ErrUnknownCallback
	case status == "" || status == "received":
		err = httpx.AddReply(&in, fields.Get("From"), sms.Reply{ProviderID: sid, To: fields.Get("To"), Text: fields.Get("Body")})
	default:
		receipt := sms.Receipt{ProviderID: sid, Key: sms.ParseKey(r.URL.Query().Get("ref")), State: sms.Sent}
		switch status {
		case "delivered", "read":
			receipt.State = sms.Delivered
		case "undelivered", "failed", "canceled":
			codes.Undelivered(&receipt, cmp.Or(fields.Get("ErrorCode"), status))
		}
		in.Receipts = append(in.Receipts, receipt)
	}
	return in, err
}

func (g *gateway) genuine(r *http.Request, fields url.Values) bool {
	given := []byte(r.Header.Get("X-Twilio-Signature"))
	return slices.ContainsFunc(g.publicURLs(r), func(address string) bool {
		return hmac.Equal(given, []byte(sign(g.AuthToken, address, fields)))
	})
}

// publicURLs are the spellings of the URL that Twilio may have signed. Behind a
// proxy, only the settings know it.
func (g *gateway) publicURLs(r *http.Request) []string {
	bases := []string{g.callbackURL}
	if g.callbackURL == "" {
		bases = []string{"https://" + r.Host + r.URL.EscapedPath(), "http://" + r.Host + r.URL.EscapedPath()}
	}
	var spellings []string
	for _, base := range bases {
		public, err := url.Parse(base)
		if err != nil {
			continue
		}
		public.User, public.RawQuery = nil, r.URL.RawQuery
		spellings = append(spellings, public.String())
		// Twilio does not always sign the port as it was given.
		switch port := public.Port(); {
		case port != "":
			public.Host = strings.TrimSuffix(public.Host, ":"+port)
		case public.Scheme == "https":
			public.Host = net.JoinHostPort(public.Hostname(), "443")
		default:
			public.Host = net.JoinHostPort(public.Hostname(), "80")
		}
		spellings = append(spellings, public.String())
	}
	return spellings
}

func sign(token, address string, fields url.Values) string {
	mac := hmac.New(sha1.New, []byte(token))
	mac.Write([]byte(address))
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		for _, value := range slices.Sorted(slices.Values(fields[name])) {
			mac.Write([]byte(name + value))
		}
	}
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}
