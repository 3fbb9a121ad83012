package aws

import (
	"context"
	"crypto"
	"crypto/rsa"
	_ "crypto/sha1" // signature version 1, a topic's default
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"smsd/internal/provider"
	"smsd/internal/provider/httpx"
	"smsd/internal/sms"
)

// snsTimeout leaves time to answer within the 15 s that SNS waits.
const snsTimeout = 5 * time.Second

var (
	certificatePath = regexp.MustCompile(`^/SimpleNotificationService-\w+\.pem$`)
	signatureHashes = map[string]crypto.Hash{"1": crypto.SHA1, "2": crypto.SHA256}
)

// sns opens the envelopes that events arrive in. It fetches from one host only,
// whatever an envelope says.
type sns struct {
	base   string
	topics []string
	client *httpx.Client
	keys   sync.Map // *rsa.PublicKey by certificate path; SNS has only a few
}

func newSNS(base string, topics []string) (*sns, error) {
	client, err := httpx.New(base, provider.Env{Timeout: snsTimeout})
	return &sns{base: base, topics: topics, client: client}, err
}

type envelope struct {
	Type, Message, Subject, Timestamp, Token, SubscribeURL string
	MessageID                                              string `json:"MessageId"`
	Topic                                                  string `json:"TopicArn"`
	Signature, SignatureVersion, SigningCertURL            string
}

// open returns the message of a genuine notification. It confirms a
// subscription, and then has no message to return.
func (s *sns) open(ctx context.Context, body []byte) (string, error) {
	var e envelope
	if json.Unmarshal(body, &e) != nil {
		return "", provider.ErrForged
	}
	// Any AWS customer's topic signs validly.
	if !slices.Contains(s.topics, e.Topic) {
		return "", fmt.Errorf("%w: its topic is not in topic_arns", provider.ErrForged)
	}
	if err := s.verify(ctx, &e); err != nil {
		return "", err
	}
	switch e.Type {
	case "Notification":
		return e.Message, nil
	case "SubscriptionConfirmation":
		target, ok := strings.CutPrefix(e.SubscribeURL, s.base+"/")
		if !ok {
			return "", provider.ErrForged
		}
		_, err := s.get(ctx, "/"+target)
		return "", err
	default:
		return "", nil
	}
}

func (s *sns) verify(ctx context.Context, e *envelope) error {
	path, onSNS := strings.CutPrefix(e.SigningCertURL, s.base)
	hash, known := signatureHashes[e.SignatureVersion]
	signature, err := base64.StdEncoding.DecodeString(e.Signature)
	if !onSNS || !certificatePath.MatchString(path) || !known || err != nil {
		return provider.ErrForged
	}
	key, err := s.key(ctx, path)
	if err != nil {
		return err
	}
	digest := hash.New()
	for _, field := range [][2]string{
		{"Message", e.Message}, {"MessageId", e.MessageID}, {"Subject", e.Subject}, {"SubscribeURL", e.SubscribeURL},
		{"Timestamp", e.Timestamp}, {"Token", e.Token}, {"TopicArn", e.Topic}, {"Type", e.Type},
	} {
		if field[1] != "" {
			digest.Write([]byte(field[0] + "\n" + field[1] + "\n"))
		}
	}
	if rsa.VerifyPKCS1v15(key, hash, digest.Sum(nil), signature) != nil {
		return provider.ErrForged
	}
	return nil
}

func (s *sns) key(ctx context.Context, path string) (*rsa.PublicKey, error) {
	if key, ok := s.keys.Load(path); ok {
		return key.(*rsa.PublicKey), nil
	}
	text, err := s.get(ctx, path)
	if err != nil {
		return nil, err
	}
	block, _ := pem.Decode(text)
	if block == nil {
		return nil, provider.ErrForged
	}
	certificate, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		return nil, provider.ErrForged
	}
	key, ok := certificate.PublicKey.(*rsa.PublicKey)
	if !ok {
		return nil, provider.ErrForged
	}
	s.keys.Store(path, key)
	return key, nil
}

// get returns no body, and no error, for what SNS says it does not have.
func (s *sns) get(ctx context.Context, target string) (body []byte, err error) {
	outcome := s.client.Send(ctx, func(r *httpx.Request) {
		r.Header.SetMethod(http.MethodGet)
		r.Target = []byte(target)
	}, func(reply httpx.Reply) sms.Outcome {
		switch {
		case reply.OK():
			body = slices.Clone(reply.Body)
		case reply.Status != http.StatusNotFound:
			return httpx.Transient.Outcome(httpx.StatusLabel(reply.Status), "")
		}
		return httpx.Accepted("")
	})
	if outcome.Class != sms.Accepted {
		return nil, fmt.Errorf("%w: SNS: %s", provider.ErrTryLater, outcome.Reason)
	}
	return body, nil
}
