// Package china holds what Alibaba Cloud and Tencent Cloud have in common: they
// send only an approved template, under an approved signature name.
package china

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode/utf16"

	"smsd/internal/provider"
	"smsd/internal/provider/httpx"
	"smsd/internal/sms"
)

// Mainland messages are billed by the character, even those in plain ASCII.
const (
	singlePart = 70
	eachPart   = 67
)

// Model gives a gateway's settings these providers' billing and their need for templates.
type Model struct{}

// TemplateOnly implements provider.TemplateOnly.
func (Model) TemplateOnly() {}

// Segments implements provider.Biller. The signature name and its brackets are billed too.
func (Model) Segments(to sms.Phone, signature, text string) int {
	if signature != "" && Mainland(to) {
		text = "【" + signature + "】" + text
	} else if signature != "" {
		text = "[" + signature + "]" + text
	}
	if !Mainland(to) {
		return sms.Measure(text).Segments
	}
	length := 0
	for _, r := range text {
		length += utf16.RuneLen(r)
	}
	if length <= singlePart {
		return 1
	}
	return (length + eachPart - 1) / eachPart
}

// Mainland reports whether a number is in mainland China.
func Mainland(phone sms.Phone) bool { return strings.HasPrefix(string(phone), "+86") }

// Filled is an approved template with the values that make it a message's text.
type Filled struct {
	Code   string
	Names  []string
	Values []string // in the order of Names
}

// Fill recovers a message's parameters from its text.
func Fill(templates map[string]provider.Template, req provider.Request) (Filled, bool) {
	template, ok := templates[req.Template]
	if !ok {
		return Filled{}, false
	}
	values, ok := template.Text.Match(req.Text)
	return Filled{Code: template.Code, Names: template.Text.Names(), Values: values}, ok
}

// NoTemplate is the outcome for a message that Fill cannot place.
func NoTemplate() sms.Outcome {
	return httpx.BadTemplate.Outcome("the text matches no approved template", "")
}

// HashHex is the SHA-256 of data, as both providers' signatures spell it.
func HashHex(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// MAC is the HMAC-SHA256 of text.
func MAC(key []byte, text string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}
