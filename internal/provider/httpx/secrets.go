package httpx

import (
	"cmp"
	"html"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

const (
	// minSecret keeps values such as "1" from blotting out every digit.
	minSecret = 4
	// minPathSecret tells a token in a URL's path from a word.
	minPathSecret = 16
	maxDetail     = 300
)

// secrets removes credentials from what a server says, since some quote the request.
type secrets struct{ replacer *strings.Replacer }

func newSecrets(lists ...[]string) secrets {
	var spellings []string
	for _, secret := range slices.Concat(lists...) {
		// A header's value may be quoted without its scheme.
		_, credential, _ := strings.Cut(secret, " ")
		for _, text := range []string{secret, credential} {
			if len(text) >= minSecret {
				spellings = append(spellings, spell(text)...)
			}
		}
	}
	// The longest goes first, in case one secret starts with another.
	slices.SortFunc(spellings, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, spelling := range spellings {
		pairs = append(pairs, spelling, "[secret]")
	}
	return secrets{strings.NewReplacer(pairs...)}
}

// spell lists the ways that a server may quote text.
func spell(text string) []string {
	spellings := []string{text, url.QueryEscape(text), url.PathEscape(text), html.EscapeString(text)}
	for _, quoted := range []string{strconv.Quote(text), string(gjson.AppendJSONString(nil, text))} {
		inJSON := quoted[1 : len(quoted)-1]
		spellings = append(spellings, inJSON, strings.ReplaceAll(inJSON, "/", `\/`))
	}
	return spellings
}

// scrub makes text one short, printable line with no secret in it.
func (s secrets) scrub(text string) string {
	if text == "" {
		return ""
	}
	text = s.replacer.Replace(text)
	if len(text) > maxDetail {
		text = text[:maxDetail] + "…"
	}
	words := strings.FieldsFunc(strings.ToValidUTF8(text, ""), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	return strings.Join(words, " ")
}

// secretsIn returns the parts of a URL that may be credentials.
func secretsIn(u *url.URL) []string {
	if u == nil {
		return nil
	}
	password, _ := u.User.Password()
	found := []string{password, userAuth(u.User)}
	for _, values := range u.Query() {
		found = append(found, values...)
	}
	for segment := range strings.SplitSeq(u.Path, "/") {
		if len(segment) >= minPathSecret {
			found = append(found, segment)
		}
	}
	return found
}

// callbackSecrets returns the token in /callbacks/{name}/{token}.
func callbackSecrets(callbackURL string) []string {
	_, path, _ := strings.Cut(callbackURL, "/callbacks/")
	_, token, _ := strings.Cut(path, "/")
	return []string{token}
}
