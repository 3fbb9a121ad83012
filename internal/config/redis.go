package config

import (
	"errors"
	"net/url"
	"slices"
)

func readRedis(t *table) Redis {
	var source Redis
	t.require("url", `"redis://127.0.0.1:6379/0"`)
	t.require("list", `"order_sms"`)
	parse(t, "url", &source.URL, redisURL)
	parse(t, "list", &source.List, filled)
	source.DeadList = source.List + ":dead"
	parse(t, "dead_list", &source.DeadList, filled)
	if source.DeadList == source.List {
		t.fail("dead_list", "is the list itself, so a bad item would be read for ever; name another")
	}
	return source
}

// identity is empty when a part comes from a ${NAME} that is not set.
func (r Redis) identity() string {
	if r.URL == "" || r.List == "" {
		return ""
	}
	return r.URL + " " + r.List
}

func redisURL(text string) (string, error) {
	if u, err := url.Parse(text); err != nil || !slices.Contains([]string{"redis", "rediss", "unix"}, u.Scheme) || u.Opaque != "" {
		return "", errors.New(`must be a redis, rediss or unix URL, as in "redis://:password@127.0.0.1:6379/0", with any / ? # or % in the password percent-encoded`)
	}
	return text, nil
}
