package simulator

import (
	"fmt"
	"slices"
)

// Answer is what the carrier does about one message.
type Answer uint8

// The answers. The person gets the message after Accept, Timeout, Hang and Drop.
const (
	Usual        Answer = iota // from Behaviour.Decide: leave it to the rest of the Behaviour
	Accept                     // 200
	Refuse                     // 400, a bad number
	Fail                       // 500
	Unavailable                // 503
	Throttle                   // 429
	Unauthorized               // 401
	Timeout                    // 504; over SMPP, the same as Hang
	Hang                       // no answer, on a connection that stays open
	Drop                       // no answer, and the connection is closed
)

var answerNames = []string{
	"usual", "accepted", "refused", "failed", "unavailable", "throttled", "unauthorized", "timeout", "hung", "dropped",
}

func (a Answer) String() string { return answerNames[a] }

// MarshalText gives the answer's name.
func (a Answer) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads an answer's name.
func (a *Answer) UnmarshalText(name []byte) error {
	index := slices.Index(answerNames, string(name))
	if index < 0 {
		return fmt.Errorf("%q is not one of the carrier's answers", name)
	}
	*a = Answer(index)
	return nil
}

func (a Answer) goesOut() bool { return a == Accept || a == Timeout || a == Hang || a == Drop }
