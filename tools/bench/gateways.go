package main

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
	"github.com/valyala/fasthttp"

	"smsd/internal/simulator"
	"smsd/tools/internal/rig"
)

// gateway is as little of a provider's API as smsd needs in order to send.
type gateway struct {
	settings    rig.Provider
	phone, text string // form fields, or paths in JSON
	answer      string // takes an id
	// wording is what the text field holds for a person, at a gateway that takes only a template's values.
	wording string
}

var gateways = []gateway{
	{settings: rig.Provider{Type: "http"}, phone: "to", text: "text", answer: `{"id":"%x"}`},
	{
		settings: rig.Provider{Type: "twilio", AccountSID: "ACbench", AuthToken: token},
		phone:    "To", text: "Body", answer: `{"sid":"SM%x","status":"queued"}`,
	},
	{
		settings: rig.Provider{Type: "vonage", APIKey: "bench", APISecret: token},
		phone:    "to", text: "text", answer: `{"messages":[{"status":"0","message-id":"%x"}]}`,
	},
	{
		settings: rig.Provider{Type: "aws", Region: "us-east-1", AccessKeyID: "bench", SecretAccessKey: token},
		phone:    "DestinationPhoneNumber", text: "MessageBody", answer: `{"MessageId":"%x"}`,
	},
	{
		settings: rig.Provider{Type: "alibaba", AccessKeyID: "bench", AccessKeySecret: token},
		phone:    "PhoneNumbers", text: "TemplateParam", wording: `{"order":"%d"}`, answer: `{"Code":"OK","BizId":"%x"}`,
	},
	{
		settings: rig.Provider{Type: "tencent", SecretID: "bench", SecretKey: token, SDKAppID: "1400000000"},
		phone:    "PhoneNumberSet.0", text: "TemplateParamSet.0", wording: `%d`,
		answer: `{"Response":{"SendStatusSet":[{"Code":"Ok","SerialNo":"%x"}]}}`,
	},
}

// secure puts a listener behind TLS, and returns the file of the certificate to trust.
func (t *trial) secure(listener net.Listener) (net.Listener, string) {
	donor := httptest.NewTLSServer(nil) // for its certificate, which names 127.0.0.1
	defer donor.Close()
	path := t.path("ca.pem")
	must(os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}), 0o600))
	return tls.NewListener(listener, donor.TLS), path
}

// measure sends over TLS, as to the real service.
func (g gateway) measure(t *trial, n int) {
	a := &answerer{gateway: g}
	listener, authority := t.secure(get(net.Listen("tcp", loopback(0))))
	defer listener.Close()
	go fasthttp.Serve(listener, a.serve) //nolint:errcheck // it ends when the listener closes

	p := g.settings
	p.URL, p.Rate, p.Concurrency = "https://"+listener.Addr().String(), "unlimited", t.session.concurrencyOver(overHTTP)
	d := t.install(t.newSite(), p)
	d.env = []string{"SSL_CERT_FILE=" + authority}
	l := d.newList(n)
	arriving := l
	if g.wording != "" {
		text := strings.TrimSuffix(rig.Text(0), "0") + "{{order}}"
		d.config.Templates = []rig.Template{{Name: "shipped", Text: text, Codes: map[string]string{p.Type: "1234567"}}}
		arriving.text = func(n int) string { return fmt.Sprintf(g.wording, n) }
	}
	d.queue(l)
	m := d.start()
	t.await(func() bool { return len(a.seen()) >= n })
	t.report(m.rate("start and send", n, a.seen()[n-1].At))
	expect("messages recorded as sent", d.stop(), n)
	must(arriving.verify(a.seen(), n))
}

// answerer accepts every request, and notes what it asked for.
type answerer struct {
	gateway
	mu       sync.Mutex
	arrivals []simulator.Arrival
}

func (a *answerer) serve(ctx *fasthttp.RequestCtx) {
	field := func(name string) string {
		if value := ctx.FormValue(name); value != nil {
			return string(value)
		}
		return gjson.GetBytes(ctx.PostBody(), name).String()
	}
	message := simulator.Message{To: "+" + strings.TrimPrefix(field(a.phone), "+"), Text: field(a.text)}
	a.mu.Lock()
	a.arrivals = append(a.arrivals, simulator.Arrival{Message: message, At: time.Now()})
	a.mu.Unlock()
	ctx.SetContentType("application/json")
	fmt.Fprintf(ctx, a.answer, rand.Uint64())
}

func (a *answerer) seen() []simulator.Arrival {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.arrivals
}
