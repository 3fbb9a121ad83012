package main

import (
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/sync/errgroup"

	"smsd/tools/internal/rig"
)

// connections is how many clients call an API at once.
const connections = 64

// request makes req the ith of a load.
type request func(i int, req *fasthttp.Request)

// connect returns a client whose connections are open already. Many at once
// overflow Kannel's listen queue, which would cost it a second.
func connect(address string, connections int) *fasthttp.HostClient {
	client := &fasthttp.HostClient{Addr: address, MaxConns: connections, MaxIdemponentCallAttempts: 1, ReadTimeout: silence}
	for range connections {
		defer client.ReleaseConn(get(client.AcquireConn(silence, false)))
		time.Sleep(time.Millisecond)
	}
	return client
}

// load makes n requests, never repeating one, and times them to the last answer. Each must succeed.
func (t *trial) load(label, address string, clients, n int, fill request) figure {
	client := connect(address, clients)
	defer client.CloseIdleConnections()
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(t.ctx)
	m := t.startMeter()
	for range clients {
		group.Go(func() error {
			var req fasthttp.Request
			for i := int(taken.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(taken.Add(1)) - 1 {
				req.Reset()
				fill(i, &req)
				if err := call(client, &req); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	must(group.Wait())
	return m.rate(label, n, time.Now())
}

func call(client *fasthttp.HostClient, req *fasthttp.Request) error {
	resp := fasthttp.AcquireResponse()
	defer fasthttp.ReleaseResponse(resp)
	req.SetHost(client.Addr)
	if err := client.Do(req, resp); err != nil {
		return err
	}
	if resp.StatusCode() >= fasthttp.StatusMultipleChoices {
		return fmt.Errorf("HTTP %d: %s", resp.StatusCode(), resp.Body())
	}
	return nil
}

func postJSON(req *fasthttp.Request, path, body string) {
	req.SetRequestURI(path)
	req.Header.SetMethod(fasthttp.MethodPost)
	req.Header.SetContentType("application/json")
	req.SetBodyString(body)
}

func postMessages(req *fasthttp.Request, body string) {
	postJSON(req, "/v1/messages", body)
	req.Header.Set(fasthttp.HeaderAuthorization, "Bearer "+token)
}

// submission is a person's message as the API and Redis take it.
func submission(n int) string {
	return `{"phone":"` + rig.Phone(n) + `","content":` + strconv.Quote(rig.Text(n)) + `}`
}

func submissions(l list) (items []string) {
	for n := range l.people() {
		items = append(items, submission(n))
	}
	return items
}

func jsonArray(items []string) string { return "[" + strings.Join(items, ",") + "]" }
