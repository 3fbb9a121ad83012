package alibaba

import (
	"net/http"
	"regexp"

	"github.com/tidwall/gjson"

	"smsd/internal/provider"
	"smsd/internal/provider/httpx"
	"smsd/internal/sms"
)

func (g *gateway) Signed() bool { return false }

func (g *gateway) Acknowledge(w http.ResponseWriter) {
	httpx.Acknowledge(w, httpx.JSON, `{"code":0,"msg":"ok"}`)
}

func (g *gateway) ParseCallback(_ *http.Request, body []byte) (provider.Inbound, error) {
	batch, err := httpx.CallbackJSON(body)
	if err != nil {
		return provider.Inbound{}, err
	}
	return httpx.ReadBatch(batch, add)
}

// bareMainland is a mobile number without its 86. Only mainland numbers can reply.
var bareMainland = regexp.MustCompile(`^1\d{10}$`)

func add(in *provider.Inbound, item gjson.Result) error {
	text := func(name string) string { return item.Get(name).String() }
	switch {
	case item.Get("success").Exists():
		receipt := sms.Receipt{ProviderID: text("biz_id"), Key: sms.ParseKey(text("out_id")), State: sms.Delivered}
		if !item.Get("success").Bool() {
			codes.Undelivered(&receipt, text("err_code"))
		}
		in.Receipts = append(in.Receipts, receipt)
		return nil
	case item.Get("content").Exists():
		from := text("phone_number")
		if bareMainland.MatchString(from) {
			from = "+86" + from
		}
		return httpx.AddReply(in, from, sms.Reply{ProviderID: text("sequence_id"), To: text("sign_name"), Text: text("content")})
	default:
		return httpx.ErrUnknownCallback
	}
}
