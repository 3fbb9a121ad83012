package smpp

import (
	"fmt"

	"smsd/internal/provider/smpp/pdu"
	"smsd/internal/sms"
)

type meaning struct {
	words string
	class sms.Class
	scope sms.Scope
}

// meanings sorts the specification's statuses. A fault of the settings is
// Account, since it would otherwise fail every message in the queue.
var meanings = map[pdu.Status]meaning{
	0x01: {words: "invalid message length", class: sms.Permanent},
	0x02: {words: "invalid command length", class: sms.Account},
	0x03: {words: "invalid command", class: sms.Account},
	0x04: {words: "wrong bind state", class: sms.Transient},
	0x05: {words: "already bound", class: sms.Transient},
	0x06: {words: "invalid priority", class: sms.Account},
	0x07: {words: "invalid receipt request", class: sms.Account},
	0x08: {words: "system error", class: sms.Transient},
	0x0A: {words: "invalid sender", class: sms.Account, scope: sms.ScopeSender},
	0x0B: {words: "invalid number", class: sms.Permanent},
	0x0D: {words: "bind failed", class: sms.Account},
	0x0E: {words: "invalid password", class: sms.Account},
	0x0F: {words: "invalid system_id", class: sms.Account},
	0x14: {words: "queue full", class: sms.Throttled},
	0x15: {words: "invalid service_type", class: sms.Account},
	0x43: {words: "invalid esm_class", class: sms.Account},
	0x45: {words: "submit failed", class: sms.Transient},
	0x48: {words: "invalid source_ton", class: sms.Account, scope: sms.ScopeSender},
	0x49: {words: "invalid source_npi", class: sms.Account, scope: sms.ScopeSender},
	0x50: {words: "invalid destination_ton", class: sms.Account},
	0x51: {words: "invalid destination_npi", class: sms.Account},
	0x53: {words: "invalid system_type", class: sms.Account},
	0x58: {words: "throttled", class: sms.Throttled},
	0x61: {words: "invalid schedule", class: sms.Permanent},
	0x62: {words: "invalid validity", class: sms.Permanent},
	0x64: {words: "temporary application error", class: sms.Transient},
	0x65: {words: "permanent application error", class: sms.Permanent},
	0x66: {words: "message rejected", class: sms.Permanent},
	0xC0: {words: "invalid optional parameters", class: sms.Account},
	0xC1: {words: "optional parameter not allowed", class: sms.Account},
	0xC2: {words: "invalid parameter length", class: sms.Account},
	0xC3: {words: "missing optional parameter", class: sms.Account},
	0xC4: {words: "invalid optional parameter", class: sms.Account},
	0xFF: {words: "unknown error", class: sms.Transient},
}

func statusLabel(status pdu.Status) string {
	label := fmt.Sprintf("SMPP 0x%02X", uint32(status))
	if known, ok := meanings[status]; ok {
		return label + " " + known.words
	}
	return label
}

// submitRefusal sorts a status, by the user's own classes first. One that
// nobody lists is Transient, so that it cannot burn the queue.
func submitRefusal(status pdu.Status, custom map[pdu.Status]sms.Class) sms.Outcome {
	outcome := sms.Outcome{Class: sms.Transient, Reason: statusLabel(status)}
	if class, ok := custom[status]; ok {
		outcome.Class = class
	} else if known, ok := meanings[status]; ok {
		outcome.Class, outcome.Scope = known.class, known.scope
	}
	return outcome
}

// bindRefusal blames the account, unless the status says that it will pass.
func bindRefusal(status pdu.Status) *bindError {
	refusal := &bindError{class: sms.Account, reason: "bind refused: " + statusLabel(status)}
	if status == pdu.AlreadyBound || status == pdu.SystemError || status == pdu.Throttled {
		refusal.class = sms.Transient
	}
	return refusal
}
