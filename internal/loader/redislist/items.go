package redislist

import (
	"encoding/json"
	"errors"
	"time"
	"unicode/utf8"

	"smsd/internal/app"
	"smsd/internal/sms"
)

const maxItemBytes = 1 << 20

var errTooLarge = errors.New("the item is over 1 MiB; push fewer messages in each")

// sift returns the messages of the good items, and the items sorted into good and bad.
func sift(a *app.App, items []string) (messages []sms.Message, sorted remainder) {
	messages = make([]sms.Message, 0, len(items))
	for _, item := range items {
		more, err := appendItem(a, messages, item)
		if err != nil {
			sorted.dead = append(sorted.dead, deadLetter(item, err))
			continue
		}
		messages, sorted.kept = more, append(sorted.kept, item)
	}
	return messages, sorted
}

// appendItem adds all of an item's messages, or fails.
func appendItem(a *app.App, messages []sms.Message, item string) ([]sms.Message, error) {
	if len(item) > maxItemBytes {
		return nil, errTooLarge
	}
	submissions, isArray, err := app.ParseSubmissions([]byte(item))
	if err != nil {
		return nil, err
	}
	for i := range submissions {
		message, err := a.Check(submissions[i].Draft())
		if err != nil && isArray {
			return nil, app.AtIndex(i, err)
		} else if err != nil {
			return nil, err
		}
		messages = append(messages, message)
	}
	return messages, nil
}

// deadLetter keeps every byte of the item, so that it can be mended and pushed again.
func deadLetter(item string, cause error) string {
	letter := struct {
		Time   sms.Instant `json:"time"`
		Reason string      `json:"reason"`
		Item   string      `json:"item"`
		Bytes  []byte      `json:"item_base64,omitempty"`
	}{Time: sms.InstantOf(time.Now()), Reason: cause.Error(), Item: item}
	if !utf8.ValidString(item) {
		letter.Bytes = []byte(item)
	}
	encoded, _ := json.Marshal(letter) // none of these types can fail
	return string(encoded)
}

func deadLetters(items []string, cause error) (letters []string) {
	for _, item := range items {
		letters = append(letters, deadLetter(item, cause))
	}
	return letters
}
