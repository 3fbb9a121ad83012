package dashboard

import (
	"context"
	"maps"
	"sync"
	"time"
)

// question is a page that asks before an action. Its form posts back to the same address.
type question struct {
	Title, Text, Warning string
	Yes, No, Back        string
	Grave                bool
}

func (v *visit) ask(q question) error { return v.render("question", q.Title, q) }

// answers remembers what each confirmed form did, by the nonce in it.
type answers struct {
	mu      sync.Mutex
	byNonce map[string]answer
}

type answer struct {
	given   time.Time
	outcome func() (string, error)
}

func (a *answers) outcome(nonce string, act func() (string, error)) (string, error) {
	const memory = time.Hour
	a.mu.Lock()
	if a.byNonce == nil {
		a.byNonce = map[string]answer{}
	}
	maps.DeleteFunc(a.byNonce, func(_ string, old answer) bool { return time.Since(old.given) > memory })
	first, seen := a.byNonce[nonce]
	if !seen {
		first = answer{time.Now(), sync.OnceValues(act)}
		a.byNonce[nonce] = first
	}
	a.mu.Unlock()
	return first.outcome()
}

// once acts on the answer to a question, however often the form is sent, and reports on the page that next names.
func (d *dashboard) once(act func(context.Context, *visit) (string, error), next func(*visit) string) handler {
	return func(v *visit) error {
		nonce := v.field("nonce")
		if nonce == "" {
			return v.redirect(v.r.URL.RequestURI())
		}
		v.takeTime()
		// A second click hangs up on the first request, which must still finish.
		outcome, err := d.answers.outcome(nonce, func() (string, error) { return act(context.WithoutCancel(v.ctx), v) })
		d.monitor.forget()
		return v.report(next(v), outcome, err)
	}
}
