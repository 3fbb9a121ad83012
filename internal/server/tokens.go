package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"smsd/internal/config"
)

// secret is kept as a digest, so that a comparison gives away neither its text nor its length.
type secret [sha256.Size]byte

func secretOf(text string) secret { return sha256.Sum256([]byte(text)) }

func (s secret) equals(other secret) bool { return subtle.ConstantTimeCompare(s[:], other[:]) == 1 }

type token struct {
	secret
	queueOnly bool
}

func tokensOf(server config.Server) []token {
	tokens := []token{{secret: secretOf(server.Token)}}
	for _, text := range server.QueueTokens {
		tokens = append(tokens, token{secretOf(text), true})
	}
	return tokens
}

func (s *settings) authenticate(r *http.Request) (token, error) {
	scheme, text, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if text = strings.TrimSpace(text); text == "" || !strings.EqualFold(scheme, "Bearer") {
		return token{}, unauthorized(`send the header "Authorization: Bearer TOKEN", with a token from [server] in the config`)
	}
	given := secretOf(text)
	for _, known := range s.tokens {
		if known.equals(given) {
			return known, nil
		}
	}
	return token{}, unauthorized("the token is not one of those under [server] in the config")
}

func unauthorized(detail string) error {
	return huma.ErrorWithHeaders(huma.Error401Unauthorized(detail), http.Header{"Www-Authenticate": {"Bearer"}})
}

func (s *Server) operatorOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch caller, err := s.settings.Load().authenticate(r); {
		case err != nil:
			s.refuse(w, err)
		case caller.queueOnly:
			s.refuse(w, huma.Error403Forbidden("this token may only queue messages"))
		default:
			next.ServeHTTP(w, r)
		}
	})
}
