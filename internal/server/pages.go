package server

import "encoding/base64"

// Paging is the query of every list. It is exported so that huma sees its fields.
type Paging struct {
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
	Cursor string `query:"cursor" doc:"The next of the page before"`
}

type page[T any] struct {
	Items []T    `json:"items" nullable:"false"`
	Next  string `json:"next,omitempty" doc:"The cursor of the following page; absent on the last"`
}

func badCursor() error { return badField("query.cursor", "it is not the next of an earlier page") }

// after is the key of the last item that the client has seen. A cursor encodes
// it, since a number's plus would not survive a careless URL.
func (p Paging) after() (string, error) {
	key, err := base64.RawURLEncoding.DecodeString(p.Cursor)
	if err != nil {
		return "", badCursor()
	}
	return string(key), nil
}

// pageOf takes more items than the limit as the sign of a following page.
func pageOf[T any](items []T, limit int, key func(T) string) page[T] {
	if len(items) <= limit {
		return page[T]{Items: append([]T{}, items...)}
	}
	return page[T]{Items: items[:limit], Next: base64.RawURLEncoding.EncodeToString([]byte(key(items[limit-1])))}
}
