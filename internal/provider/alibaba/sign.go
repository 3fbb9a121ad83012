package alibaba

import (
	"crypto/rand"
	"encoding/hex"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"smsd/internal/provider/china"
	"smsd/internal/provider/httpx"
)

const algorithm = "ACS3-HMAC-SHA256"

// emptyHash is the hash of every body, since all fields go in the query.
var emptyHash = china.HashHex(nil)

// write makes r a signed call of an action.
func (g *gateway) write(r *httpx.Request, action string, fields url.Values) {
	headers := map[string]string{
		"host":                  g.client.Host(),
		"x-acs-action":          action,
		"x-acs-version":         "2017-05-25",
		"x-acs-date":            time.Now().UTC().Format(time.RFC3339),
		"x-acs-signature-nonce": rand.Text(),
		"x-acs-content-sha256":  emptyHash,
	}
	if g.SecurityToken != "" {
		headers["x-acs-security-token"] = g.SecurityToken
	}
	query := strings.ReplaceAll(fields.Encode(), "+", "%20")
	r.Target = append(r.Target[:0], g.client.Path()+"?"+query...)
	for name, value := range headers {
		r.Header.Set(name, value)
	}
	r.Header.Set("Accept", httpx.JSON)
	r.Header.Set("Authorization", g.authorization(g.client.Path(), query, headers))
}

func (s *Settings) authorization(path, query string, headers map[string]string) string {
	names := slices.Sorted(maps.Keys(headers))
	var block strings.Builder
	for _, name := range names {
		block.WriteString(name + ":" + headers[name] + "\n")
	}
	signed := strings.Join(names, ";")
	canonical := strings.Join([]string{"POST", path, query, block.String(), signed, emptyHash}, "\n")
	signature := china.MAC([]byte(s.AccessKeySecret), algorithm+"\n"+china.HashHex([]byte(canonical)))
	return algorithm + " Credential=" + s.AccessKeyID + ",SignedHeaders=" + signed + ",Signature=" + hex.EncodeToString(signature)
}
