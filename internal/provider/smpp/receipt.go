package smpp

import (
	"cmp"
	"strings"

	"smsd/internal/provider/smpp/pdu"
	"smsd/internal/sms"
)

var stateWords = map[pdu.State]string{
	pdu.EnRoute: "enroute", pdu.Delivered: "delivrd", pdu.Expired: "expired", pdu.Deleted: "deleted",
	pdu.Undeliverable: "undeliv", pdu.Accepted: "acceptd", pdu.Unknown: "unknown", pdu.Rejected: "rejectd",
}

// maxErrorCode keeps a phone number out of a reason, which is logged.
const maxErrorCode = 6

// readReceipt reads the options if they are there, and otherwise the text, whose
// layout is only a convention: "id:7 sub:001 ... stat:DELIVRD err:000 text:...".
func readReceipt(m *pdu.Message, text string, base IDBase) (sms.Receipt, bool) {
	// What follows text: is the message's own, and may hold anything.
	text, _, _ = strings.Cut(" "+strings.ToLower(text), " text:")

	id := cmp.Or(m.ReceiptedID, receiptField(text, " id:"))
	if base != SameBase {
		// Where bases differ it is the text that differs; the option may be in either.
		id = cmp.Or(receiptField(text, " id:"), m.ReceiptedID)
	}
	receipt := sms.Receipt{ProviderID: base.fromReceipt(id), State: sms.Sent}

	switch state := cmp.Or(stateWords[m.State], receiptField(text, " stat:")); state {
	case "delivrd", "delivered":
		receipt.State = sms.Delivered
	case "expired", "deleted", "undeliv", "undelivered", "undeliverable", "rejectd", "rejected", "failed":
		receipt.State, receipt.Reason = sms.Undelivered, strings.ToUpper(state)
		code := receiptField(text, " err:")
		if strings.Trim(code, "0") != "" && len(code) <= maxErrorCode && isPrintableASCII(code) {
			receipt.Reason += " error " + code
		}
	}
	return receipt, receipt.ProviderID != ""
}

func receiptField(text, label string) string {
	_, rest, _ := strings.Cut(text, label)
	value, spaced := strings.CutPrefix(rest, " ")
	if end := strings.IndexAny(value, " \r\n\x00"); end >= 0 {
		value = value[:end]
	}
	if spaced && strings.Contains(value, ":") {
		return "" // the value is missing, and this is the next field
	}
	return value
}
