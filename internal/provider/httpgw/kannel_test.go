package httpgw_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"smsd/internal/provider"
	pt "smsd/internal/provider/providertest"
	"smsd/internal/sms"
	"smsd/internal/testenv"
)

const kannelCore = `group = core
admin-port = %d
admin-interface = 127.0.0.1
admin-password = admin
smsbox-port = %d
smsbox-interface = 127.0.0.1
box-allow-ip = 127.0.0.1

group = smsc
smsc = fake
smsc-id = fake
port = %d
connect-allow-ip = 127.0.0.1
denied-prefix = "+44"

group = smsbox
bearerbox-host = 127.0.0.1
sendsms-port = %d
sendsms-interface = 127.0.0.1
mo-recode = true

`

const patience = 20 * time.Second

// kannel is a real bearerbox and smsbox, with fakesmsc as their carrier.
type kannel struct {
	url      string
	toPhones chan string // the lines that the carrier prints
	replies  io.Writer   // takes a line for each text from a phone
}

func startKannel(t *testing.T, callbackURL string) *kannel {
	bearerbox, smsbox := testenv.Program(t, "bearerbox"), testenv.Program(t, "smsbox")
	fakesmsc := testenv.Program(t, "fakesmsc", "/usr/lib/kannel/test/fakesmsc")
	box, smsc, sendsms := testenv.FreePort(), testenv.FreePort(), testenv.FreePort()
	groups := strings.NewReplacer("PASSWORD", "kannel-password", "CALLBACK_URL", callbackURL).Replace(example(t, "Kannel", "ini"))
	conf := filepath.Join(t.TempDir(), "kannel.conf")
	if err := os.WriteFile(conf, []byte(fmt.Sprintf(kannelCore, testenv.FreePort(), box, smsc, sendsms)+groups), 0o600); err != nil {
		t.Fatal(err)
	}

	start(t, exec.Command(bearerbox, conf), box, smsc)
	carrier := exec.Command(fakesmsc, "-H", "127.0.0.1", "-r", strconv.Itoa(smsc))
	k := &kannel{url: "http://127.0.0.1:" + strconv.Itoa(sendsms), toPhones: make(chan string, 1000)}
	k.replies, _ = carrier.StdinPipe()
	output, _ := carrier.StderrPipe()
	start(t, carrier)
	go func() {
		for lines := bufio.NewScanner(output); lines.Scan(); {
			k.toPhones <- lines.Text()
		}
	}()
	start(t, exec.Command(smsbox, conf), sendsms)
	return k
}

// start runs a program until the test ends, and waits for it to listen on ports.
func start(t *testing.T, cmd *exec.Cmd, ports ...int) {
	process, err := testenv.StartProcess(cmd)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(process.Kill)
	timeout := time.After(patience)
	for len(ports) > 0 {
		if conn, err := net.Dial("tcp", "127.0.0.1:"+strconv.Itoa(ports[0])); err == nil {
			conn.Close()
			ports = ports[1:]
			continue
		}
		select {
		case <-process.Exited():
			t.Fatalf("%s exited", cmd)
		case <-timeout:
			t.Fatalf("%s does not listen", cmd)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// await reads from a channel until something matches.
func await[T any](t *testing.T, what string, from <-chan T, matches func(T) bool) {
	t.Helper()
	var seen []T
	for timeout := time.After(patience); ; {
		select {
		case item := <-from:
			if matches(item) {
				return
			}
			seen = append(seen, item)
		case <-timeout:
			t.Fatalf("no %s among %+v", what, seen)
		}
	}
}

func TestKannel(t *testing.T) {
	t.Parallel()
	callbacks := make(chan *http.Request, 1000)
	env := provider.Env{CallbackURL: pt.Serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { callbacks <- r })).URL + "/callbacks/kannel/token"}
	k := startKannel(t, env.CallbackURL)
	open := func(password string, env provider.Env) provider.Provider {
		return pt.Open(t, documented(t, "Kannel", "${KANNEL_URL}", k.url, "${KANNEL_PASSWORD}", password), env)
	}
	p := open("kannel-password", env)
	awaitCallback := func(what string, matches func(provider.Inbound) bool) {
		t.Helper()
		await(t, what, callbacks, func(r *http.Request) bool {
			in, err := p.(provider.Receiver).ParseCallback(r, nil)
			if err != nil {
				t.Errorf("%s: %v", r.URL, err)
			}
			return matches(in)
		})
	}

	for i, c := range []struct {
		via           provider.Provider
		text, arrives string
	}{
		{p, `Tom & "Jerry" 100% +1`, `<Acme +14155550100 text Tom & "Jerry" 100% +1>`},
		{p, "你好", "ucs-2 O%60Y%7D"},
		{p, strings.Repeat("a", 400) + "end", "aaaend"},
		{open("kannel-password", provider.Env{}), "no receipt", "text no receipt"},
	} {
		req := provider.Request{Key: sms.Key{ID: int64(i + 1), Nonce: 99}, To: "+14155550100", From: "Acme", Text: c.text, Validity: time.Hour}
		if got := c.via.Send(t.Context(), req); got.Class != sms.Accepted {
			t.Fatalf("%q gave %+v", c.text, got)
		}
		await(t, c.arrives, k.toPhones, func(line string) bool { return strings.Contains(line, c.arrives) })
		if c.via == p {
			awaitCallback("receipt", func(in provider.Inbound) bool {
				return len(in.Receipts) == 1 && in.Receipts[0] == sms.Receipt{Key: req.Key, State: sms.Delivered}
			})
		}
	}

	for line, text := range map[string]string{"text Stop it & go": "Stop it & go", "ucs2 %90%00%8B%A2": "退订"} {
		fmt.Fprintln(k.replies, "+14155550100 3855", line)
		awaitCallback(text, func(in provider.Inbound) bool {
			return len(in.Replies) == 1 && in.Replies[0].From == "+14155550100" && in.Replies[0].Text == text
		})
	}

	for _, c := range []struct {
		via  provider.Provider
		req  provider.Request
		want sms.Class
	}{
		{open("wrong-password", env), provider.Request{To: "+14155550100", From: "Acme", Text: "Hi"}, sms.Account},
		{p, provider.Request{To: "+14155550100", Text: "no sender"}, sms.Account},
		{p, provider.Request{To: "+447700900123", From: "Acme", Text: "no route"}, sms.Permanent},
	} {
		if got := c.via.Send(t.Context(), c.req); got.Class != c.want {
			t.Errorf("%q gave %+v, want %s", c.req.Text, got, c.want)
		}
	}
}
