package server

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"smsd/internal/app"
	"smsd/internal/outbox"
	"smsd/internal/sms"
)

const (
	keyHeader   = "Idempotency-Key"
	maxKey      = 255
	keyLifetime = 24 * time.Hour
)

// queued holds nothing but ids, so that a replay is the first answer to the byte.
type queued struct {
	ID  *int64  `json:"id,omitempty" doc:"For one message"`
	IDs []int64 `json:"ids,omitempty" doc:"For an array, in its order"`
}

var jsonType = []string{"application/json"}

// queue is the busy path. It goes round huma, which would decode each body twice.
func (s *Server) queue(w http.ResponseWriter, r *http.Request) {
	answer, err := s.settings.Load().queue(w, r)
	if err != nil {
		s.refuse(w, err)
		return
	}
	s.trouble.Report(nil)
	w.Header()["Content-Type"] = jsonType
	w.WriteHeader(http.StatusAccepted)
	_ = json.NewEncoder(w).Encode(answer) // it fails only if the client has gone
}

func (s *settings) queue(w http.ResponseWriter, r *http.Request) (queued, error) {
	caller, err := s.authenticate(r)
	if err != nil {
		return queued{}, err
	}
	body, err := readBody(w, r, maxBody)
	if err != nil {
		return queued{}, err
	}
	list, isArray, err := app.ParseSubmissions(body)
	if err != nil {
		return queued{}, err
	}
	if len(list) > maxBatch {
		return queued{}, huma.NewError(http.StatusRequestEntityTooLarge,
			fmt.Sprintf("the array has %d messages and the limit is %d; split it", len(list), maxBatch))
	}
	request := outbox.Request{KeepFor: keyLifetime}
	if keys := r.Header[keyHeader]; keys != nil {
		if len(keys) > 1 || keys[0] == "" || len(keys[0]) > maxKey {
			return queued{}, badField("header."+keyHeader, fmt.Sprintf("give one key of 1 to %d bytes, or leave the header out", maxKey))
		}
		request.Key, request.Digest = string(caller.secret[:])+keys[0], digest(list, isArray)
	}
	// A repeat gets its first answer even if the settings would now reject it.
	request.Messages, request.Refusal = s.check(list, isArray)
	switch ids, err := s.app.Queue(r.Context(), request); {
	case err != nil:
		return queued{}, err
	case isArray:
		return queued{IDs: ids}, nil
	default:
		return queued{ID: &ids[0]}, nil
	}
}

func (s *settings) check(list []app.Submission, isArray bool) (messages []sms.Message, err error) {
	messages = make([]sms.Message, len(list))
	for i := range list {
		if messages[i], err = s.app.Check(list[i].Draft()); err != nil {
			if isArray {
				err = app.AtIndex(i, err)
			}
			return nil, err
		}
	}
	return messages, nil
}

// digest ignores spacing and the order of fields, which a client may change when it tries again.
func digest(list []app.Submission, isArray bool) string {
	sum := sha256.New()
	fmt.Fprint(sum, isArray)
	for _, s := range list {
		s.SendAt, s.ExpiresAt = s.SendAt.UTC(), s.ExpiresAt.UTC()
		_ = json.NewEncoder(sum).Encode(s) // only a year that the check rejects can fail
	}
	return hex.EncodeToString(sum.Sum(nil))
}

func describeQueue(api huma.API) {
	document := api.OpenAPI()
	schema := func(t reflect.Type) *huma.Schema { return document.Components.Schemas.Schema(t, true, "") }
	content := func(mediaType string, s *huma.Schema) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{mediaType: {Schema: s}}
	}
	one, problem := schema(reflect.TypeFor[app.Submission]()), content(problemType, schema(reflect.TypeFor[huma.ErrorModel]()))
	many := &huma.Schema{Type: huma.TypeArray, Items: one, MinItems: new(1), MaxItems: new(maxBatch)}
	document.AddOperation(&huma.Operation{
		OperationID: "queue-messages", Method: http.MethodPost, Path: "/v1/messages",
		Summary: "Queue one message or an array, all or none",
		Parameters: []*huma.Param{{
			Name: keyHeader, In: "header", Description: "A repeat within 24 hours, with the same token, gets the first answer",
			Schema: &huma.Schema{Type: huma.TypeString, MinLength: new(1), MaxLength: new(maxKey)},
		}},
		RequestBody: &huma.RequestBody{Required: true, Content: content(jsonType[0], &huma.Schema{OneOf: []*huma.Schema{one, many}})},
		Responses: map[string]*huma.Response{
			"202": {Description: "Committed", Content: content(jsonType[0], schema(reflect.TypeFor[queued]()))},
			"429": {Description: "The queue is full", Content: problem, Headers: map[string]*huma.Param{
				"Retry-After": {Schema: &huma.Schema{Type: huma.TypeInteger}},
			}},
			"default": {Description: "Error", Content: problem},
		},
	})
}
