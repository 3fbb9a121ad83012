package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"

	"smsd/internal/testenv"
)

// process is a running smsd.
type process struct {
	*testenv.Process
	site           *site
	cmd            *exec.Cmd
	stdout, stderr transcript
}

// transcript can be read while the process writes it.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// prepare passes on none of this machine's settings, proxies or credentials.
func (s *site) prepare(args ...string) *process {
	s.Helper()
	self, err := os.Executable()
	s.must(err)
	p := &process{site: s, cmd: exec.Command(self, args...)}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = s.dir, &p.stdout, &p.stderr
	p.cmd.Env = append([]string{
		asCommand + "=1", "TZ=UTC", "TMPDIR=" + s.dir, "GORACE=atexit_sleep_ms=0 halt_on_error=1", "GOCOVERDIR=" + os.Getenv("GOCOVERDIR"),
	}, s.env...)
	return p
}

func (p *process) reading(stdin io.Reader) *process {
	p.cmd.Stdin = stdin
	return p
}

func (p *process) start() *process {
	s := p.site
	s.Helper()
	var err error
	p.Process, err = testenv.StartProcess(p.cmd)
	s.must(err)
	s.Cleanup(func() {
		if p.Kill(); s.Failed() && len(p.cmd.Args) == 2 && p.cmd.Args[1] == "run" {
			log := p.stderr.String()
			s.Logf("the end of a daemon's log:\n%s", log[max(0, len(log)-2000):])
		}
	})
	return p
}

func (s *site) start(args ...string) *process { return s.prepare(args...).start() }

// smsd runs a command to its end, and checks its exit status.
func (s *site) smsd(status int, args ...string) result {
	s.Helper()
	return s.start(args...).exits(status)
}

func (p *process) wait() result {
	p.site.Helper()
	select {
	case <-p.Exited():
	case <-p.site.ctx.Done():
		p.site.Fatalf("smsd %q did not exit:\n%s", p.cmd.Args[1:], &p.stderr)
	}
	return result{p.site, p.cmd.Args[1:], p.cmd.ProcessState.ExitCode(), p.stdout.String(), p.stderr.String()}
}

func (p *process) exits(status int) result {
	p.site.Helper()
	r := p.wait()
	if r.status != status {
		p.site.Fatalf("smsd %q exited %d, want %d:\n%s%s", r.args, r.status, status, r.stdout, r.stderr)
	}
	return r
}

func (p *process) signal(signal os.Signal) *process {
	p.site.Helper()
	p.site.must(p.cmd.Process.Signal(signal))
	return p
}

func (p *process) stop() result {
	p.site.Helper()
	return p.signal(syscall.SIGTERM).exits(0)
}

type result struct {
	site           *site
	args           []string
	status         int
	stdout, stderr string
}

func (r result) holds(text string, wanted []string) result {
	r.site.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			r.site.Errorf("smsd %q did not print %q:\n%s", r.args, want, text)
		}
	}
	return r
}

func (r result) says(wanted ...string) result {
	r.site.Helper()
	return r.holds(r.stdout, wanted)
}

func (r result) complains(wanted ...string) result {
	r.site.Helper()
	return r.holds(r.stderr, wanted)
}

func (r result) hides(secrets ...string) result {
	r.site.Helper()
	for _, secret := range secrets {
		if strings.Contains(r.stdout+r.stderr, secret) {
			r.site.Errorf("smsd %q printed %q:\n%s%s", r.args, secret, r.stdout, r.stderr)
		}
	}
	return r
}

func (r result) inOneLine() result {
	r.site.Helper()
	if r.stdout != "" || strings.Count(r.stderr, "\n") != 1 {
		r.site.Errorf("smsd %q printed more than one line:\n%s%s", r.args, r.stdout, r.stderr)
	}
	return r
}

func decode[T any](r result) (value T) {
	r.site.Helper()
	if err := json.Unmarshal([]byte(r.stdout), &value); err != nil {
		r.site.Fatalf("smsd %q: %v:\n%s", r.args, err, r.stdout)
	}
	return value
}

// gives checks fields of a JSON result by their public names, each against its JSON text.
func (r result) gives(fields string) {
	r.site.Helper()
	var wanted map[string]json.RawMessage
	r.site.must(json.Unmarshal([]byte(fields), &wanted))
	got := decode[map[string]json.RawMessage](r)
	for name, want := range wanted {
		if !bytes.Equal(got[name], want) {
			r.site.Errorf("smsd %q: %s is %s, want %s", r.args, name, got[name], want)
		}
	}
}
