package simulator

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"smsd/internal/testenv"
)

const kannelConfig = `group = core
admin-port = %d
admin-interface = 127.0.0.1
admin-password = test
smsbox-port = %d
smsbox-interface = 127.0.0.1

group = smsc
smsc = smpp
smsc-id = fake
host = 127.0.0.1
port = %s
transceiver-mode = true
smsc-username = kannel
smsc-password = test
system-type = ""

group = smsbox
bearerbox-host = 127.0.0.1
sendsms-port = %d
sendsms-interface = 127.0.0.1

group = sendsms-user
username = test
password = test
max-messages = 3
concatenation = true

group = sms-service
keyword = default
text = "You said %%a"
`

func startBox(t *testing.T, program, config string, port int) {
	t.Helper()
	box, err := testenv.StartProcess(exec.Command(testenv.Program(t, program), config))
	must(t, err)
	t.Cleanup(box.Kill)
	for {
		if conn, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			conn.Close()
			return
		}
		select {
		case <-box.Exited():
			t.Fatalf("%s exited", program)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func TestKannelBindsAndSends(t *testing.T) {
	c := start(t, Options{SMPP: "127.0.0.1:0", Behaviour: Behaviour{Receipts: true}})
	_, smppPort, _ := net.SplitHostPort(c.SMPPAddress())
	boxPort, sendPort := testenv.FreePort(), testenv.FreePort()
	config := filepath.Join(t.TempDir(), "kannel.conf")
	must(t, os.WriteFile(config, fmt.Appendf(nil, kannelConfig, testenv.FreePort(), boxPort, smppPort, sendPort), 0o600))
	startBox(t, "bearerbox", config, boxPort)
	waitUntil(t, c, func(s Stats) bool { return s.Binds == 1 })
	startBox(t, "smsbox", config, sendPort)

	text := "@£_€ " + strings.Repeat("x", 200)
	query := url.Values{
		"username": {"test"}, "password": {"test"}, "charset": {"UTF-8"}, "dlr-mask": {"1"},
		"from": {"Acme"}, "to": {person}, "text": {text},
	}
	got := call(t.Context(), http.MethodGet, fmt.Sprintf("http://127.0.0.1:%d/cgi-bin/sendsms?%s", sendPort, query.Encode()), "")
	if got.status != http.StatusAccepted {
		t.Fatalf("Kannel answered %+v", got)
	}
	waitUntil(t, c, func(s Stats) bool { return s.Arrivals == 2 && s.Receipts > 0 })
	if parts := c.Arrivals(); parts[0].Text+parts[1].Text != text || parts[0].To != person || parts[1].Part != 2 {
		t.Errorf("arrived as %+v", parts)
	}

	c.Set(Behaviour{Stops: 1})
	call(t.Context(), http.MethodGet, fmt.Sprintf("http://127.0.0.1:%d/cgi-bin/sendsms?%s", sendPort, query.Encode()), "")
	waitUntil(t, c, func(s Stats) bool { return s.Arrivals >= 5 })
	if echo := c.Arrivals()[4]; echo.Text != "You said STOP" || echo.To != person {
		t.Errorf("Kannel answered the reply with %+v", echo)
	}
}
