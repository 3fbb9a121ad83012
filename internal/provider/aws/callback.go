package aws

import (
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"smsd/internal/provider"
	"smsd/internal/provider/httpx"
	"smsd/internal/sms"
)

func (g *gateway) Signed() bool { return true }

func (g *gateway) Acknowledge(w http.ResponseWriter) { w.WriteHeader(http.StatusOK) }

func (g *gateway) ParseCallback(r *http.Request, body []byte) (in provider.Inbound, err error) {
	message, err := g.sns.open(r.Context(), body)
	if err != nil {
		return in, err
	}
	// A topic also carries notices that are not events, and other channels' events.
	event := gjson.Parse(message)
	text := func(name string) string { return event.Get(name).String() }
	if kind, isText := strings.CutPrefix(text("eventType"), "TEXT_"); isText {
		receipt := sms.Receipt{ProviderID: text("messageId"), Key: sms.ParseKey(text("context." + refKey)), State: sms.Sent}
		switch kind {
		case "DELIVERED":
			receipt.State = sms.Delivered
		case "QUEUED", "PENDING", "SENT", "SUCCESSFUL", "UNKNOWN": // none says whether the handset has it
		default:
			if final := event.Get("isFinal"); final.Bool() || !final.Exists() {
				codes.Undelivered(&receipt, kind)
			}
		}
		in.Receipts = append(in.Receipts, receipt)
	} else if id := text("inboundMessageId"); id != "" {
		err = httpx.AddReply(&in, text("originationNumber"), sms.Reply{ProviderID: id, To: text("destinationNumber"), Text: text("messageBody")})
	}
	return in, err
}
