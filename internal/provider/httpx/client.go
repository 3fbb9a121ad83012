// Package httpx is what the HTTP gateways share: a client, the sorting of
// answers into outcomes, and the reading of callbacks.
//
// The client speaks HTTP/1.1 with fasthttp's codec over connections of its
// own. Stock clients resend, or cannot say whether a failed request was
// written, and that is the difference between Transient and InDoubt.
package httpx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"smsd/internal/provider"
	"smsd/internal/sms"
)

const defaultTimeout = 30 * time.Second

// Client makes requests to one endpoint. It never repeats or redirects one.
type Client struct {
	route   *route
	target  string // the URL's path and query
	login   string // the URL's user and password, as an Authorization header
	timeout time.Duration
	secrets secrets
	idle    pool
}

// New returns a client for rawURL. None of the secrets appears in its outcomes or errors.
func New(rawURL string, env provider.Env, secrets ...string) (*Client, error) {
	endpoint, err := parseURL("url", rawURL)
	if err != nil {
		return nil, err
	}
	route, err := newRoute(endpoint)
	if err != nil {
		return nil, err
	}
	c := &Client{
		route:   route,
		target:  endpoint.RequestURI(),
		login:   userAuth(endpoint.User),
		timeout: cmp.Or(env.Timeout, defaultTimeout),
	}
	c.secrets = newSecrets(secrets, secretsIn(endpoint), secretsIn(route.proxy), callbackSecrets(env.CallbackURL))
	return c, nil
}

// Host is the Host header of every request, which signatures cover.
func (c *Client) Host() string { return c.route.endpoint.Host }

// Path is the path of the client's URL, escaped.
func (c *Client) Path() string { return cmp.Or(c.route.endpoint.EscapedPath(), "/") }

// Send makes one request, which build fills in, and has judge sort the reply.
// Without a reply, the outcome is Transient if no byte of the request left, and
// otherwise InDoubt. Neither function may keep its argument.
func (c *Client) Send(ctx context.Context, build func(*Request), judge func(Reply) sms.Outcome) sms.Outcome {
	x := newExchange()
	defer x.release()
	c.prepare(&x.request)
	build(&x.request)
	x.encode(c.route)

	outcome, answered := c.roundTrip(ctx, x)
	if answered {
		outcome = judge(x.reply())
		if outcome.Class == sms.Throttled {
			outcome.RetryAfter = cmp.Or(x.retryAfter(), outcome.RetryAfter)
		}
	}
	outcome.Reason, outcome.Detail = c.secrets.scrub(outcome.Reason), c.secrets.scrub(outcome.Detail)
	return outcome
}

// CheckLogin is Send for a request that only tests the credentials. Any outcome
// but Accepted is an error.
func (c *Client) CheckLogin(ctx context.Context, build func(*Request), judge func(Reply) sms.Outcome) (string, error) {
	outcome := c.Send(ctx, build, judge)
	switch {
	case outcome.Class == sms.Accepted:
		return c.Host() + " accepts the credentials", nil
	case outcome.Detail == "":
		return "", errors.New(outcome.Reason)
	default:
		return "", fmt.Errorf("%s: %s", outcome.Reason, outcome.Detail)
	}
}

// Connect confirms that a connection can be made, and says what kind it was.
func (c *Client) Connect(ctx context.Context) (string, error) {
	conn, err := c.route.dial(ctx, time.Now().Add(c.timeout))
	if err != nil {
		return "", fmt.Errorf("%s: %s", dialReason(err), c.secrets.scrub(err.Error()))
	}
	conn.close()
	return c.route.describe(), nil
}

// Close drops the idle connections.
func (c *Client) Close() error {
	c.idle.closeOlderThan(0)
	return nil
}

func (c *Client) prepare(r *Request) {
	r.Target = append(r.Target, c.target...)
	r.Header.SetMethod("POST")
	r.Header.SetHost(c.Host())
	r.Header.SetUserAgent("smsd")
	if c.login != "" {
		r.Header.Set("Authorization", c.login)
	}
}

// roundTrip reports whether x holds a reply. If not, the outcome says why.
func (c *Client) roundTrip(ctx context.Context, x *exchange) (outcome sms.Outcome, answered bool) {
	if err := ctx.Err(); err != nil {
		return neverLeft("cancelled", err), false
	}
	now := time.Now()
	deadline := now.Add(c.timeout)
	conn := c.idle.take(now, deadline)
	if conn == nil {
		var err error
		if conn, err = c.route.dial(ctx, deadline); err != nil {
			return neverLeft(dialReason(err), err), false
		}
	}

	stopWatching := conn.closeOn(ctx)
	outcome, answered = x.run(conn)
	if stopWatching() && x.reusable {
		c.idle.put(conn)
	} else {
		conn.close()
	}
	return outcome, answered
}

func neverLeft(reason string, err error) sms.Outcome {
	return sms.Outcome{Class: sms.Transient, Reason: reason, Detail: err.Error()}
}

func userAuth(user *url.Userinfo) string {
	if user == nil {
		return ""
	}
	password, _ := user.Password()
	return BasicAuth(user.Username(), password)
}
