package httpx

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"smsd/internal/sms"
)

// maxID is the length past which a text is no id or code.
const maxID = 128

// Verdict is what one of a gateway's codes means.
type Verdict struct {
	Class   sms.Class
	Scope   sms.Scope
	Wait    time.Duration // for Throttled
	Meaning string        // for a code that does not explain itself
}

// The verdicts that gateways have in common.
var (
	Permanent   = Verdict{Class: sms.Permanent}
	OptedOut    = Verdict{Class: sms.OptedOut}
	Transient   = Verdict{Class: sms.Transient}
	InDoubt     = Verdict{Class: sms.InDoubt}
	Throttled   = Verdict{Class: sms.Throttled}
	Account     = Verdict{Class: sms.Account}
	BadSender   = Verdict{Class: sms.Account, Scope: sms.ScopeSender}
	BadTemplate = Verdict{Class: sms.Account, Scope: sms.ScopeTemplate}
	// QuotaSpent asks again now and then, since a person may raise the quota before it renews.
	QuotaSpent     = Verdict{Class: sms.Throttled, Wait: 10 * time.Minute}
	RecipientLimit = Verdict{Class: sms.Throttled, Scope: sms.ScopeRecipient, Wait: time.Minute}
)

// Means adds the words that follow the code in a reason.
func (v Verdict) Means(meaning string) Verdict {
	v.Meaning = meaning
	return v
}

// For limits the verdict to a scope.
func (v Verdict) For(scope sms.Scope) Verdict {
	v.Scope = scope
	return v
}

// Waiting sets how long a throttle lasts.
func (v Verdict) Waiting(wait time.Duration) Verdict {
	v.Wait = wait
	return v
}

// Outcome is the verdict as the answer to a send.
func (v Verdict) Outcome(code, detail string) sms.Outcome {
	return sms.Outcome{Class: v.Class, Scope: v.Scope, RetryAfter: v.Wait, Reason: v.reason(code), Detail: detail}
}

func (v Verdict) reason(code string) string { return strings.TrimSpace(code + " " + v.Meaning) }

// Codes are a gateway's error codes. A key that ends in * covers every code that starts so.
type Codes map[string]Verdict

// Has reports whether an entry covers the code.
func (c Codes) Has(code string) bool {
	_, label := c.lookup(code)
	return label != ""
}

// lookup finds the most exact entry for a code. Its label, for a reason, is empty if there is none.
func (c Codes) lookup(code string) (verdict Verdict, label string) {
	if verdict, ok := c[code]; ok {
		return verdict, code
	}
	for end := min(len(code), maxID); end > 0; end-- {
		if verdict, ok := c[code[:end]+"*"]; ok {
			return verdict, cmp.Or(Label(code), code[:end])
		}
	}
	return Verdict{}, ""
}

// Refusal sorts a reply that did not accept the message. An unlisted code goes
// by the HTTP status but is never Permanent, so that it cannot burn the queue.
func (c Codes) Refusal(reply Reply, code, detail string) sms.Outcome {
	if detail == "" {
		detail = string(reply.Body)
	}
	// Whatever its body says, a 504 means that something behind it may still be at work.
	if verdict, label := c.lookup(code); label != "" && reply.Status != http.StatusGatewayTimeout {
		return verdict.Outcome(label, detail)
	}
	if reply.OK() {
		if code == "" {
			return InDoubt.Outcome("unreadable reply", detail)
		}
		return Transient.Outcome("error "+cmp.Or(Label(code), "in the reply"), detail)
	}
	verdict := ByStatus(reply.Status)
	if verdict.Class == sms.Permanent {
		verdict = Transient
	}
	return verdict.Means(Label(code)).Outcome(StatusLabel(reply.Status), detail)
}

// Undelivered marks a receipt as failed with one of these codes.
func (c Codes) Undelivered(receipt *sms.Receipt, code string) {
	receipt.State, receipt.Reason = sms.Undelivered, cmp.Or(Label(code), "not delivered")
	if verdict, label := c.lookup(code); label != "" {
		receipt.Reason = verdict.reason(label)
		if verdict.Class == sms.OptedOut || verdict.Class == sms.Account {
			receipt.Fault = verdict.Class
		}
	}
}

// ByStatus is the meaning of a status other than 2xx.
func ByStatus(status int) Verdict {
	switch status {
	case http.StatusTooManyRequests:
		return Throttled
	case http.StatusGatewayTimeout:
		return InDoubt
	case http.StatusRequestTimeout:
		return Transient
	case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden, http.StatusNotFound,
		http.StatusMethodNotAllowed, http.StatusProxyAuthRequired:
		return Account
	}
	switch status / 100 {
	case 3:
		return Account
	case 4:
		return Permanent
	case 5:
		return Transient
	default:
		return InDoubt
	}
}

// StatusLabel is a status as a reason, such as "HTTP 503".
func StatusLabel(status int) string { return "HTTP " + strconv.Itoa(status) }

var (
	codeLike   = regexp.MustCompile(`^[\w.:/-]{1,80}$`)
	numberLike = regexp.MustCompile(`\d{7}`)
)

// Label returns a code that is fit for a reason, and otherwise "". Reasons are
// logged, so they must not quote a text or a phone number.
func Label(code string) string {
	if !codeLike.MatchString(code) || numberLike.MatchString(code) {
		return ""
	}
	return code
}

// Accepted is the outcome for a message that the gateway took, under an id if it gave one.
func Accepted(id string) sms.Outcome {
	if id == "" || len(id) > maxID {
		return sms.Outcome{Class: sms.Accepted}
	}
	return sms.Outcome{Class: sms.Accepted, IDs: []string{id}}
}

// NoSender is the outcome for a message without a sender, at a gateway that needs one.
func NoSender() sms.Outcome { return BadSender.Outcome("no sender is set", "") }

// Validity is a message's time left in whole units, kept within a gateway's
// limits. It is empty for a message that never expires.
func Validity(left, least, most, unit time.Duration) string {
	if left == 0 {
		return ""
	}
	return strconv.FormatInt(int64(min(max(left, least), most)/unit), 10)
}
