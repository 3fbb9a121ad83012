package tencent

import (
	"encoding/hex"
	"strconv"
	"strings"
	"time"

	"smsd/internal/provider/china"
	"smsd/internal/provider/httpx"
)

const (
	algorithm     = "TC3-HMAC-SHA256"
	signedHeaders = "content-type;host"
)

// sign makes r, whose body is written, a signed call of an action.
func (g *gateway) sign(r *httpx.Request, action string) {
	now := time.Now().UTC()
	timestamp := strconv.FormatInt(now.Unix(), 10)
	r.Header.Set("X-TC-Action", action)
	r.Header.Set("X-TC-Version", "2021-01-11")
	r.Header.Set("X-TC-Region", g.Region)
	r.Header.Set("X-TC-Timestamp", timestamp)
	if g.SessionToken != "" {
		r.Header.Set("X-TC-Token", g.SessionToken)
	}

	headers := "content-type:" + httpx.JSON + "\nhost:" + g.client.Host() + "\n"
	canonical := strings.Join([]string{"POST", "/", "", headers, signedHeaders, china.HashHex(r.Body)}, "\n")
	scopeParts := []string{now.Format(time.DateOnly), "sms", "tc3_request"}
	scope := strings.Join(scopeParts, "/")
	key := []byte("TC3" + g.SecretKey)
	for _, part := range scopeParts {
		key = china.MAC(key, part)
	}
	signature := china.MAC(key, strings.Join([]string{algorithm, timestamp, scope, china.HashHex([]byte(canonical))}, "\n"))
	r.Header.Set("Authorization", algorithm+" Credential="+g.SecretID+"/"+scope+
		", SignedHeaders="+signedHeaders+", Signature="+hex.EncodeToString(signature))
}
