package app

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"smsd/internal/sms"
)

// Submission is a message in the JSON form that the API and Redis lists take.
type Submission struct {
	Phone     string    `json:"phone" example:"+12025550123" doc:"With a country code, unless the region setting supplies it"`
	Content   string    `json:"content" example:"Your order has shipped"`
	Campaign  string    `json:"campaign,omitempty" default:"default" maxLength:"100"`
	Priority  int       `json:"priority,omitempty" minimum:"-1000000" maximum:"1000000" doc:"Higher goes first; added to the campaign's"`
	SendAt    time.Time `json:"send_at,omitzero" doc:"Not sent before this time"`
	ExpiresAt time.Time `json:"expires_at,omitzero" doc:"Not sent after this time"`
	Sender    string    `json:"sender,omitempty" maxLength:"32"`
	Ref       string    `json:"ref,omitempty" maxLength:"255" doc:"Your own reference, shown wherever the message is"`
	Timezone  string    `json:"timezone,omitempty" doc:"The recipient's IANA time zone, for sending windows"`
}

// WholeMessage is the Field of a rejection that no one field is to blame for.
const WholeMessage = "JSON"

// Draft is the message to hand to Check.
func (s Submission) Draft() sms.Draft { return sms.Draft(s) }

// ParseSubmissions reads one JSON message or an array of them. A null field
// counts as absent. Its error is a *sms.Rejection.
func ParseSubmissions(data []byte) (list []Submission, isArray bool, err error) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if !json.Valid(data) {
		return nil, false, malformed(WholeMessage, "not JSON", "it is not JSON: %v", json.Unmarshal(data, new(json.RawMessage)))
	}
	document := gjson.ParseBytes(data)
	if !document.IsArray() {
		var s Submission
		if err := s.read(document); err != nil {
			return nil, false, err
		}
		return []Submission{s}, false, nil
	}
	document.ForEach(func(_, item gjson.Result) bool {
		var s Submission
		if err = AtIndex(len(list), s.read(item)); err == nil {
			list = append(list, s)
		}
		return err == nil
	})
	if err == nil && len(list) == 0 {
		err = malformed(WholeMessage, "empty array", "the array holds no messages")
	}
	if err != nil {
		return nil, true, err
	}
	return list, true, nil
}

// AtIndex makes a rejection name its message's place in an array, as in "[2].phone".
func AtIndex(index int, err error) error {
	rejection, ok := errors.AsType[*sms.Rejection](err)
	if !ok {
		return err
	}
	placed := *rejection
	if placed.Field = fmt.Sprintf("[%d]", index); rejection.Field != WholeMessage {
		placed.Field += "." + rejection.Field
	}
	return &placed
}

func (s *Submission) read(object gjson.Result) (err error) {
	if !object.IsObject() {
		return malformed(WholeMessage, "not an object", `a message is an object, as in {"phone": "+12025550123", "content": "Hello"}`)
	}
	seen := make([]string, 0, 9)
	object.ForEach(func(key, value gjson.Result) bool {
		if slices.Contains(seen, key.Str) {
			err = malformed(key.Str, "repeated field", "it is given twice; keep one")
		} else {
			seen, err = append(seen, key.Str), s.set(key.Str, value)
		}
		return err == nil
	})
	switch {
	case err != nil:
		return err
	case !slices.Contains(seen, "phone"):
		return malformed("phone", "missing field", "it is required")
	case !slices.Contains(seen, "content"):
		return malformed("content", "missing field", "it is required")
	default:
		return nil
	}
}

func (s *Submission) set(field string, value gjson.Result) (err error) {
	switch field {
	case "phone":
		s.Phone, err = jsonText(field, value)
	case "content":
		s.Content, err = jsonText(field, value)
	case "campaign":
		s.Campaign, err = jsonText(field, value)
	case "priority":
		s.Priority, err = jsonInteger(field, value)
	case "send_at":
		s.SendAt, err = jsonTime(field, value)
	case "expires_at":
		s.ExpiresAt, err = jsonTime(field, value)
	case "sender":
		s.Sender, err = jsonText(field, value)
	case "ref":
		s.Ref, err = jsonText(field, value)
	case "timezone":
		s.Timezone, err = jsonText(field, value)
	default:
		err = malformed(sms.Printable(fmt.Sprintf("%.40s", field)), "unknown field",
			"there is no such field; a message has phone, content, campaign, priority, send_at, expires_at, sender, ref and timezone")
	}
	return err
}

func jsonText(field string, value gjson.Result) (string, error) {
	if value.Type != gjson.String && value.Type != gjson.Null {
		return "", malformed(field, "wrong type", "it must be a string; put it in quotes")
	}
	if !utf8.ValidString(value.Str) {
		return "", malformed(field, "not UTF-8", "it has bytes that are not UTF-8; encode the JSON as UTF-8")
	}
	return value.Str, nil
}

func jsonInteger(field string, value gjson.Result) (int, error) {
	n, err := strconv.Atoi(value.Raw)
	if err != nil && value.Type != gjson.Null {
		return 0, malformed(field, "wrong type", "it must be a whole number, without quotes")
	}
	return n, nil
}

func jsonTime(field string, value gjson.Result) (time.Time, error) {
	t, err := time.Parse(time.RFC3339, value.Str)
	if err != nil && value.Type != gjson.Null {
		return t, malformed(field, "not a time", `it must be an RFC 3339 time with its offset, such as "2030-03-04T09:30:00Z"`)
	}
	return t, nil
}

func malformed(field, reason, format string, args ...any) error {
	return &sms.Rejection{Field: field, Reason: reason, Detail: fmt.Sprintf(format, args...)}
}
