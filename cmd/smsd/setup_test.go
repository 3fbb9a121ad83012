package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"smsd/internal/provider/catalog"
	"smsd/internal/simulator"
	"smsd/internal/testenv"
)

func TestFaultsOfSetupGetOneLine(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	s.smsd(exitError, "status").inOneLine().complains("config.toml", "smsd init")
	s.smsd(exitError, "import", "list.csv").inOneLine().complains("no file list.csv")
	s.smsd(exitError, "import", ".", "--dry-run").inOneLine().complains("is a folder")
	s.holdsOnly()

	provider := fmt.Sprintf("[[provider]]\ntype = 'http'\nurl = '%s'\nrate = '1/s'\n", s.carrier.URL())
	database := func(url string) string { return provider + "[database]\nurl = '" + url + "'" }
	closed := fmt.Sprintf("127.0.0.1:%d", testenv.FreePort())
	s.write("notes.txt", strings.Repeat("This is not a database.\n", 50))
	for config, wanted := range map[string][]string{
		provider + "timeuot = '1s'":                      {"config.toml:5", `did you mean "timeout"`},
		provider + "timeout = soon":                      {"config.toml:5"},
		provider + "sender = '${SENDER}'":                {"SENDER", "set it"},
		"[messages]\nregion = 'US'":                      {"no provider", "[[provider]]"},
		database("mysql://me:hunter2@" + closed + "/db"): {closed, "running"},
		database("postgres://me:hunter2@" + closed):      {"mysql://"},
		database("sqlite:missing/smsd.db"):               {"missing", "check the path"},
		database("sqlite:notes.txt"):                     {"notes.txt", "database"},
	} {
		s.write("config.toml", config)
		s.smsd(exitError, "run").inOneLine().complains(wanted...).hides("hunter2")
	}
}

func TestMySQLRefusalsGetOneLine(t *testing.T) {
	t.Parallel()
	s := onMySQL(t)
	address, err := url.Parse(s.url)
	s.must(err)
	password, _ := address.User.Password()
	s.set("database", table{"url": s.url + "_missing"})
	s.smsd(exitError, "status").inOneLine().complains("_missing", "CREATE DATABASE").hides(password)
	s.set("database", table{"url": strings.Replace(s.url, password, "hunter2", 1)})
	s.smsd(exitError, "status").inOneLine().complains("password").hides("hunter2")
}

func TestConfigIsFoundByFlagOrEnvironment(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	s.must(os.Mkdir(s.path("etc"), 0o700))
	s.smsd(0, "init", "--config", "etc/smsd.toml")
	s.smsd(exitError, "init", "--config", "etc/smsd.toml").complains("exists already")
	s.env = []string{"SMSD_CONFIG=etc/smsd.toml"}
	s.smsd(0, "status").says("No messages yet")
	s.isPrivate("etc/smsd.toml", "etc/smsd.db")
	s.holdsOnly("etc")
}

func TestInitThenCheck(t *testing.T) {
	t.Parallel()
	replies := map[string]string{
		"twilio":  `{"messages": []}`,
		"vonage":  `{"value": 10.5}`,
		"alibaba": `{"Code": "OK"}`,
		"tencent": `{"Response": {"PhoneNumberInfoSet": []}}`,
		"aws":     `{"AccountAttributes": []}`,
	}
	for _, kind := range catalog.Types() {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, "")
			var refusing atomic.Bool
			gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				if refusing.Load() {
					w.WriteHeader(http.StatusUnauthorized)
				} else {
					_, _ = io.WriteString(w, replies[kind])
				}
			}))
			defer gateway.Close()

			s.smsd(0, "init", "--provider", kind, "--region", "us", "--server").says("smsd check")
			config := s.read("config.toml")
			if kind != "http" && kind != "smpp" {
				s.write("config.toml", strings.Replace(config, "[[provider]]\n", "[[provider]]\nurl = '"+gateway.URL+"'\n", 1))
			}
			s.smsd(exitError, "check").inOneLine().complains("needs the environment variable")

			const secret = "0123456789abcdef0123456789abcdef"
			for _, name := range regexp.MustCompile(`\$\{(\w+)\}`).FindAllStringSubmatch(config, -1) {
				s.env = append(s.env, name[1]+"="+secret)
			}
			s.env = append(s.env, "SMS_GATEWAY_URL="+gateway.URL, "TWILIO_ACCOUNT_SID=AC"+strings.Repeat("1", 32),
				"SMPP_ADDRESS="+s.carrier.SMPPAddress(), "SMPP_SYSTEM_ID=smsd", "SMPP_PASSWORD=password")
			s.smsd(0, "check").says("provider main").hides("FAILED", secret)

			refusing.Store(true)
			s.carrier.Set(simulator.Behaviour{WrongPassword: true})
			if kind == "http" {
				gateway.Close() // only a send could test its credentials
			}
			s.smsd(exitError, "check").says("FAILED").complains("provider main").hides(secret)
			s.holdsOnly("config.toml")
			s.textedOnce(0)
		})
	}
}
