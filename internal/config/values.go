package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"smsd/internal/sms"
)

// Each function here checks one kind of value. Those for a kind that can be a
// secret never repeat it in their error.

const (
	maxName   = 64
	maxSender = 32
	// maxProviderSender has room for the ARN of a pool of numbers.
	maxProviderSender = 256
)

var (
	// pathSegment needs no escaping in a URL, and is never "." or "..".
	pathSegment  = regexp.MustCompile(`^[\w-][\w.-]*$`)
	visibleASCII = regexp.MustCompile(`^[!-~]+$`)
)

func anyText(text string) (string, error) { return text, nil }

func filled(text string) (string, error) {
	if text = strings.TrimSpace(text); text == "" {
		return "", errors.New("is empty; give it a value")
	}
	return text, nil
}

func plainName(text string) (string, error) {
	if len(text) > maxName || !pathSegment.MatchString(text) {
		return "", fmt.Errorf(`must be 1 to %d ASCII letters, digits, -, _ or dots, as in "main-2"`, maxName)
	}
	return text, nil
}

func campaign(text string) (string, error) {
	if _, err := filled(text); err != nil {
		return "", err
	}
	return sms.CheckCampaign(text)
}

func keyword(text string) (string, error) {
	if !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return "", fmt.Errorf("%q would match no reply; a keyword needs a letter or a digit", text)
	}
	return text, nil
}

func line(most int) func(string) (string, error) {
	return func(text string) (string, error) {
		text = strings.TrimSpace(text)
		if utf8.RuneCountInString(text) > most || strings.ContainsFunc(text, unicode.IsControl) {
			return "", fmt.Errorf("must be one line of at most %d characters", most)
		}
		return text, nil
	}
}

func bearerToken(text string) (string, error) {
	if !visibleASCII.MatchString(text) {
		return "", errors.New("must be ASCII with no spaces, and not empty; `openssl rand -hex 24` makes a good one")
	}
	return text, nil
}

func pathToken(text string) (string, error) {
	if !pathSegment.MatchString(text) {
		return "", errors.New("goes in a URL, so it must be ASCII letters, digits, -, _ or dots; `openssl rand -hex 24` makes a good one")
	}
	return text, nil
}

func oneOf[T ~string](choices ...T) func(string) (T, error) {
	return func(text string) (T, error) {
		if slices.Contains(choices, T(text)) {
			return T(text), nil
		}
		names := make([]string, len(choices))
		for i, choice := range choices {
			names[i] = string(choice)
		}
		return "", fmt.Errorf("%q is not a choice; %s", text, suggest(text, names))
	}
}

func positiveSpan(text string) (time.Duration, error) {
	span, err := sms.ParseSpan(text)
	if err == nil && span <= 0 {
		return 0, errors.New(`must be longer than zero, as in "10s"`)
	}
	return span, err
}

func listenAddress(text string) (string, error) {
	_, port, err := net.SplitHostPort(text)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return "", fmt.Errorf("must be a host and a port, as in %q", defaultListen)
	}
	return text, nil
}

func webURL(text string) (string, error) {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return "", errors.New(`must be an http or https URL, as in "https://sms.example.com"`)
	}
	return text, nil
}

func publicURL(text string) (string, error) {
	if strings.ContainsAny(text, "?#") {
		return "", errors.New("has /callbacks/NAME added to its end; remove the ? or # and what follows")
	}
	return webURL(strings.TrimRight(text, "/"))
}

func (t *table) atLeast(key string, target *int, least int) {
	if t.get(key, target) && *target < least {
		t.fail(key, "must be %d or more", least)
	}
}

func (t *table) between(key string, target *int, least, most int) {
	if t.get(key, target) && (*target < least || *target > most) {
		t.fail(key, "must be from %d to %d", least, most)
	}
}
