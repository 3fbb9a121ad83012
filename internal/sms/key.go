package sms

import (
	"strconv"
	"strings"
)

// Key names a message to a provider, for idempotency and receipts. An id alone
// would not do: databases can hand one out again.
type Key struct {
	ID    int64
	Nonce int64 // random and positive
}

// String is ASCII and at most 33 bytes, which fits every provider's reference field.
func (k Key) String() string {
	var buf [33]byte
	text := append(strconv.AppendInt(buf[:0], k.ID, 10), '-')
	return string(strconv.AppendInt(text, k.Nonce, 36))
}

// ParseKey reads what String wrote. Any other text gives the zero Key.
func ParseKey(text string) Key {
	left, right, _ := strings.Cut(text, "-")
	id, idErr := strconv.ParseInt(left, 10, 64)
	nonce, nonceErr := strconv.ParseInt(right, 36, 64)
	if idErr != nil || nonceErr != nil {
		return Key{}
	}
	return Key{ID: id, Nonce: nonce}
}
