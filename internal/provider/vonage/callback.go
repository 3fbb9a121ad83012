package vonage

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"smsd/internal/provider"
	"smsd/internal/provider/httpx"
	"smsd/internal/sms"
)

// plainMD5 hashes the fields followed by the secret. The other methods are HMACs.
const plainMD5 = "md5hash"

var hashes = map[string]func() hash.Hash{
	plainMD5: md5.New, "md5": md5.New, "sha1": sha1.New, "sha256": sha256.New, "sha512": sha512.New,
}

func (g *gateway) Signed() bool { return g.SignatureSecret != "" }

func (g *gateway) Acknowledge(w http.ResponseWriter) { w.WriteHeader(http.StatusNoContent) }

func (g *gateway) ParseCallback(r *http.Request, body []byte) (in provider.Inbound, err error) {
	document, fields, err := httpx.CallbackFields(r, body)
	if err != nil {
		return in, err
	}
	for name, value := range document.Map() {
		fields.Set(name, value.String())
	}
	if g.Signed() && !hmac.Equal([]byte(strings.ToLower(fields.Get("sig"))), []byte(g.sign(fields))) {
		return in, provider.ErrForged
	}

	id := fields.Get("messageId")
	switch {
	case id == "":
		err = httpx.ErrUnknownCallback
	case !fields.Has("status"):
		err = httpx.AddReply(&in, fields.Get("msisdn"), sms.Reply{ProviderID: id, To: fields.Get("to"), Text: fields.Get("text")})
	default:
		in.Receipts = append(in.Receipts, receipt(id, fields))
	}
	return in, err
}

func receipt(id string, fields url.Values) sms.Receipt {
	receipt := sms.Receipt{ProviderID: id, Key: sms.ParseKey(fields.Get("client-ref")), State: sms.Sent}
	switch status := fields.Get("status"); status {
	case "delivered":
		receipt.State = sms.Delivered
	case "expired", "failed", "rejected":
		code := fields.Get("err-code")
		if code == "" || code == "0" {
			code = status
		}
		receiptCodes.Undelivered(&receipt, code)
	}
	return receipt
}

var separators = strings.NewReplacer("&", "_", "=", "_")

func (s *Settings) sign(fields url.Values) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if name != "sig" {
			text.WriteString("&" + name + "=" + separators.Replace(fields.Get(name)))
		}
	}
	digest := hmac.New(hashes[s.SignatureMethod], []byte(s.SignatureSecret))
	if s.SignatureMethod == plainMD5 {
		digest = hashes[plainMD5]()
		text.WriteString(s.SignatureSecret)
	}
	digest.Write([]byte(text.String()))
	return hex.EncodeToString(digest.Sum(nil))
}
