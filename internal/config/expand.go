package config

import (
	"errors"
	"net/url"
	"os"
	"regexp"
	"strings"
)

var (
	// reference matches $${, ${NAME} and a malformed ${. It also matches ${{,
	// which is a dollar sign before a placeholder.
	reference = regexp.MustCompile(`\$\$\{|\$\{\{|\$\{(?:([A-Za-z_]\w*)\})?`)
	// urlValue matches the text that leads up to a URL's password or to a value in its query.
	urlValue = regexp.MustCompile(`^\w+://(?:([^/@:]*:[^/@]*)|[^?]*\?.*=[^&]*)$`)

	errReference = errors.New("has a ${ that is not a ${NAME}; a name has letters, digits and _, and $${ stands for a plain ${")
)

// unsetError is the name of an environment variable that is not set.
type unsetError string

func (name unsetError) Error() string {
	return "needs the environment variable " + string(name) + "; set it, or write the value in place of ${" + string(name) + "}"
}

// expand replaces each ${NAME} with that environment variable.
func expand(text string) (string, error) {
	var out strings.Builder
	done := 0
	for _, match := range reference.FindAllStringSubmatchIndex(text, -1) {
		start, end := match[0], match[1]
		out.WriteString(text[done:start])
		done = end
		switch text[start:end] {
		case "$${":
			out.WriteString("${")
		case "${{":
			out.WriteString("${{")
		case "${":
			return "", errReference
		default:
			name := text[match[2]:match[3]]
			value, ok := os.LookupEnv(name)
			if !ok {
				return "", unsetError(name)
			}
			if needsEscaping(text[:start], text[end:]) {
				value = strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
			}
			out.WriteString(value)
		}
	}
	return out.String() + text[done:], nil
}

// needsEscaping reports whether a value between before and after is a URL's
// password or part of its query, where an @, # or & in it would change the URL.
func needsEscaping(before, after string) bool {
	match := urlValue.FindStringSubmatch(before)
	if match == nil {
		return false
	}
	inQuery := match[1] == ""
	authority, _, _ := strings.Cut(after, "/")
	return inQuery || strings.Contains(authority, "@") // otherwise it is the port
}
