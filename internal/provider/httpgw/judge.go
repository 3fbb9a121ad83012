package httpgw

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"smsd/internal/provider/httpx"
	"smsd/internal/sms"
)

// judge sorts replies as the [provider.reply] table says.
type judge struct {
	ReplySettings
	pattern *regexp.Regexp
	codes   httpx.Codes
}

func newJudge(s ReplySettings) (*judge, error) {
	j := &judge{ReplySettings: s, codes: httpx.Codes{}}
	j.Code = cmp.Or(s.Code, s.Status)
	switch {
	case s.Status != "" && len(s.Success) == 0:
		return nil, bad("reply.status", "needs reply.success, the values of it that mean accepted")
	case s.Status == "" && len(s.Success) > 0:
		return nil, bad("reply.success", "needs reply.status, the field that holds these values")
	}
	if err := cmp.Or(j.compilePattern(), j.listCodes()); err != nil {
		return nil, err
	}
	return j, nil
}

func (j *judge) compilePattern() (err error) {
	if j.Pattern == "" {
		return nil
	}
	if j.pattern, err = regexp.Compile(j.Pattern); err != nil {
		return bad("reply.pattern", "is not a regular expression: "+err.Error())
	}
	for _, group := range []string{j.Status, j.Code, j.Message} {
		if group != "" && j.pattern.SubexpIndex(group) < 0 {
			return bad("reply.pattern", fmt.Sprintf("has no group (?<%s>…)", group))
		}
	}
	return nil
}

func (j *judge) listCodes() error {
	for _, class := range []struct {
		key     string
		codes   []string
		verdict httpx.Verdict
	}{
		{"reply.permanent", j.Permanent, httpx.Permanent},
		{"reply.opted_out", j.OptedOut, httpx.OptedOut},
		{"reply.transient", j.Transient, httpx.Transient},
		{"reply.throttled", j.Throttled, httpx.Throttled},
		{"reply.recipient_limit", j.RecipientLimit, httpx.RecipientLimit},
		{"reply.account", j.Account, httpx.Account},
		{"reply.bad_sender", j.BadSender, httpx.BadSender},
		{"reply.unknown", j.Unknown, httpx.InDoubt},
	} {
		for _, code := range class.codes {
			if _, listed := j.codes[code]; listed || code == "" {
				return bad(class.key, fmt.Sprintf("has %q, which is empty or listed twice", code))
			}
			j.codes[code] = class.verdict
		}
	}
	return nil
}

func (j *judge) outcome(reply httpx.Reply) sms.Outcome {
	answer := j.read(reply)
	code := answer.get(j.Code)
	codeListed := j.codes.Has(code)
	if reply.OK() && j.succeeded(answer, codeListed) {
		return httpx.Accepted(answer.get(j.ID))
	}

	detail := cmp.Or(answer.get(j.Message), string(reply.Body))
	status := httpx.StatusLabel(reply.Status)
	verdict, statusListed := j.codes[status]
	switch {
	case codeListed:
	case statusListed:
		return verdict.Outcome(status, detail)
	case reply.OK():
		code = cmp.Or(code, answer.get(j.Status))
	default:
		return httpx.ByStatus(reply.Status).Means(httpx.Label(code)).Outcome(status, detail)
	}
	return j.codes.Refusal(reply, code, detail)
}

// succeeded applies the test for success to a 2xx reply.
func (j *judge) succeeded(a answer, codeListed bool) bool {
	if j.Status == "" {
		return !codeListed
	}
	return a.readable() && containsFold(j.Success, a.get(j.Status))
}

// answer is a reply's body, read as JSON or by the pattern.
type answer struct {
	document gjson.Result
	pattern  *regexp.Regexp
	groups   []string
}

func (j *judge) read(reply httpx.Reply) answer {
	if j.pattern == nil {
		return answer{document: reply.JSON()}
	}
	return answer{pattern: j.pattern, groups: j.pattern.FindStringSubmatch(string(bytes.TrimSpace(reply.Body)))}
}

func (a answer) readable() bool { return a.document.Exists() || a.groups != nil }

func (a answer) get(name string) string {
	switch {
	case name == "":
		return ""
	case a.groups == nil:
		return a.document.Get(name).String()
	}
	if i := a.pattern.SubexpIndex(name); i >= 0 {
		return a.groups[i]
	}
	return ""
}

func containsFold(list []string, text string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return strings.EqualFold(item, text) })
}
