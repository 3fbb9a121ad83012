package tencent

import (
	"net/http"

	"github.com/tidwall/gjson"

	"smsd/internal/provider"
	"smsd/internal/provider/china"
	"smsd/internal/provider/httpx"
	"smsd/internal/sms"
)

func (g *gateway) Signed() bool { return false }

func (g *gateway) Acknowledge(w http.ResponseWriter) {
	httpx.Acknowledge(w, httpx.JSON, `{"result":0,"errmsg":"OK"}`)
}

func (g *gateway) ParseCallback(_ *http.Request, body []byte) (provider.Inbound, error) {
	batch, err := httpx.CallbackJSON(body)
	if err != nil {
		return provider.Inbound{}, err
	}
	return httpx.ReadBatch(batch, add)
}

func add(in *provider.Inbound, item gjson.Result) error {
	text := func(name string) string { return item.Get(name).String() }
	switch status := text("report_status"); {
	case status != "":
		receipt := sms.Receipt{ProviderID: text("sid"), Key: sms.ParseKey(text("ext")), State: sms.Delivered}
		if status != "SUCCESS" {
			codes.Undelivered(&receipt, text("errmsg"))
		}
		in.Receipts = append(in.Receipts, receipt)
		return nil
	case item.Get("text").Exists():
		from := "+" + text("nationcode") + text("mobile")
		reply := sms.Reply{To: text("sign"), Text: text("text")}
		// A reply has no id, but who, when and what tell a repeated callback well enough.
		if sent := text("time"); sent != "" {
			reply.ProviderID = china.HashHex([]byte(from + " " + sent + " " + reply.Text))[:32]
		}
		return httpx.AddReply(in, from, reply)
	default:
		return httpx.ErrUnknownCallback
	}
}
