package config

import (
	"errors"
	"net/url"
	"strings"

	"smsd/internal/sms"
)

const defaultDatabase = "sqlite:smsd.db"

var errDatabaseURL = errors.New(`must be "sqlite:FILE" or "mysql://user:password@host:3306/database"`)

func (d *Database) read(t *table) {
	if !t.has("url") {
		d.URL, _ = t.databaseURL(defaultDatabase)
	}
	parse(t, "url", &d.URL, t.databaseURL)
	parse(t, "retain", &d.Retain, sms.ParseSpan)
}

// databaseURL makes the paths in a URL absolute. The outbox reads the rest.
func (r *reader) databaseURL(text string) (string, error) {
	if path, ok := strings.CutPrefix(text, "sqlite:"); ok {
		path = strings.TrimPrefix(path, "//")
		if path == "" || path == ":memory:" {
			return "", errors.New(`must name a file to keep the messages in, as in "sqlite:smsd.db"`)
		}
		return "sqlite:" + r.absolute(path), nil
	}
	if !strings.HasPrefix(text, "mysql://") {
		return "", errDatabaseURL
	}
	base, rawQuery, _ := strings.Cut(text, "?")
	query, err := url.ParseQuery(rawQuery)
	if err != nil || !query.Has("tls_ca") && !query.Has("socket") {
		return text, nil
	}
	for _, key := range []string{"tls_ca", "socket"} {
		if path := query.Get(key); path != "" {
			query.Set(key, r.absolute(path))
		}
	}
	return base + "?" + query.Encode(), nil
}
