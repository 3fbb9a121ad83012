package main

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/valyala/fasthttp"

	"smsd/internal/testenv"
	"smsd/tools/internal/rig"
)

// Kannel gets every advantage short of losing its store: no access log, and a
// reply to sendsms before the message is stored.
const (
	kannelConfig = `group = core
admin-port = %d
admin-interface = 127.0.0.1
admin-password = bench
smsbox-port = %d
smsbox-interface = 127.0.0.1
store-type = file
store-location = "%s"

group = smsbox
bearerbox-host = 127.0.0.1
sendsms-port = %d
sendsms-interface = 127.0.0.1
immediate-sendsms-reply = true

group = sendsms-user
username = bench
password = bench

group = smsc
smsc-id = carrier
max-pending-submits = %d
%s`

	kannelHTTP = `smsc = http
system-type = generic
port = %d
connect-allow-ip = 127.0.0.1
send-url = "%s?to=%%p&from=%%P&text=%%a"
status-success-regex = "id"
`

	// The long wait-ack keeps Kannel from resending what the carrier withholds.
	kannelSMPP = `smsc = smpp
host = 127.0.0.1
port = %s
transceiver-mode = true
smsc-username = bench
smsc-password = bench
system-type = ""
wait-ack = 600
`

	warningsOnly = "2"
)

// The windows at which Kannel drains fastest.
const (
	kannelHTTPWindow = 10
	kannelSMPPWindow = 256
)

// kannel is a running bearerbox and smsbox.
type kannel struct{ admin, sendsms string }

func (t *trial) startKannel(c carrier, window int) kannel {
	smsc := fmt.Sprintf(kannelHTTP, testenv.FreePort(), c.URL())
	if c.protocol == overSMPP {
		_, port, err := net.SplitHostPort(c.SMPPAddress())
		must(err)
		smsc = fmt.Sprintf(kannelSMPP, port)
	}
	admin, box, sendsms := testenv.FreePort(), testenv.FreePort(), testenv.FreePort()
	config := t.path("kannel.conf")
	must(os.WriteFile(config, fmt.Appendf(nil, kannelConfig, admin, box, t.path("store"), sendsms, window, smsc), 0o600))

	k := kannel{loopback(admin), loopback(sendsms)}
	t.senders = append(t.senders, t.startServer(loopback(box), "bearerbox", "-v", warningsOnly, config))
	t.await(func() bool { return k.status(`carrier.*\((online)`) == "online" })
	t.senders = append(t.senders, t.startServer(k.sendsms, "smsbox", "-v", warningsOnly, config))
	t.await(func() bool { return k.status(`(smsbox):`) == "smsbox" })
	return k
}

// startServer runs an outside program until the trial ends, and returns its id once it listens.
func (t *trial) startServer(address, program string, args ...string) int {
	cmd := exec.Command(get(testenv.LookPath(program)), args...)
	log := get(os.Create(t.path(program + ".log")))
	defer log.Close()
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.dir, log, log
	t.supervise(get(testenv.StartProcess(cmd)), func() error {
		return fmt.Errorf("%s exited: %s", program, inFile(log.Name(), `(?s)(.{0,1000})$`))
	})
	t.awaitListener(address)
	return cmd.Process.Pid
}

// status finds something on the admin page.
func (k kannel) status(pattern string) string {
	_, page, err := fasthttp.GetTimeout(nil, "http://"+k.admin+"/status.txt?password=bench", silence)
	must(err)
	return firstGroup(page, pattern)
}

func (k kannel) holds(n int) func() bool {
	return func() bool { return k.status(`store size (\d+)`) == strconv.Itoa(n) }
}

// kannel loads the whole queue while the carrier withholds its answers, so
// that neither its intake nor its drain shares the cores with the other.
func (w workload) kannel(window int) func(*trial) {
	return func(t *trial) {
		c := t.startCarrier(w.protocol, withheld)
		k := t.startKannel(c, cmp.Or(t.session.window, window))
		l := list{0, w.count(t), rig.Text}
		intake := t.load("intake", k.sendsms, connections, l.count, func(n int, req *fasthttp.Request) {
			req.SetRequestURI("/cgi-bin/sendsms?username=bench&password=bench&from=" + sender)
			req.URI().QueryArgs().Add("to", rig.Phone(n))
			req.URI().QueryArgs().Add("text", rig.Text(n))
		})
		t.await(k.holds(l.count))
		t.report(c.release(l, w.latency))
		if w == httpDrain {
			t.report(intake)
		}
		t.await(k.holds(0))
		t.sleep(100 * time.Millisecond) // for any repeat that is on its way
		must(l.verify(c.Arrivals(), l.count))
	}
}
