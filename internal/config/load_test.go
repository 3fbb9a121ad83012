package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"smsd/internal/provider/catalog"
	"smsd/internal/provider/httpgw"
	"smsd/internal/provider/smpp"
	"smsd/internal/sms"
)

const (
	testPath   = "/etc/smsd/config.toml"
	gateway    = "[[provider]]\ntype = 'http'\nurl = 'http://127.0.0.1:9025/send'\nrate = '10/s'\n"
	testSecret = "whsec_c21zZCB0ZXN0IHNlY3JldCwgMjQgYnl0ZXMh"
)

func mustParse(t *testing.T, text string, needs Need) *Config {
	t.Helper()
	c, err := Parse(text, testPath, needs)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func fileText(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestDefaults(t *testing.T) {
	c := mustParse(t, gateway, NeedAll)
	equal(t, c.Database, Database{URL: "sqlite:/etc/smsd/smsd.db"})
	equal(t, c.Messages, Messages{MaxSegments: 10, RepeatWindow: 20 * time.Hour, Keywords: sms.DefaultKeywords()})
	equal(t, c.Dispatch, Dispatch{10, 3 * time.Second, time.Hour, time.Minute, Hold})
	equal(t, c.Server, Server{})
	c.Providers[0].Settings = nil
	equal(t, c.Providers, []Provider{{
		Name: "http", Type: "http", Rate: sms.Rate{Count: 10, Per: time.Second}, Concurrency: 256,
		Timeout: 30 * time.Second, Cooldown: 10 * time.Second, BreakerFailures: 5, BreakerRatio: 0.5,
	}})
}

func TestEveryKey(t *testing.T) {
	c := mustParse(t, fileText(t, "testdata/full.toml"), NeedAll)
	equal(t, c.Database, Database{"sqlite:/etc/smsd/data/queue.db", 90 * 24 * time.Hour})
	equal(t, c.Messages, Messages{
		Region: "GB", Sender: "Café", MaxSegments: 4, MaxQueued: 1_000_000, RepeatWindow: time.Hour,
		Cap: sms.Rate{Count: 3, Per: 24 * time.Hour}, CapExempt: []string{"login"},
		Keywords: sms.Keywords{Stop: []string{"退订", "STOP"}, Start: []string{"JOIN"}},
	})
	equal(t, c.Dispatch, Dispatch{0, time.Second, time.Minute, 5 * time.Second, Resend})
	equal(t, c.Server, Server{":9000", "https://sms.example.com/smsd", "main-token", []string{"shop-token"}})
	equal(t, c.Log, Log{"debug"})
	equal(t, c.Redis, []Redis{{"redis://127.0.0.1/0", "a", "a:dead"}, {"redis://127.0.0.1/0", "b", "bad"}})
	equal(t, c.Hooks, []Hook{{"shop", "https://shop.example.com/events", testSecret, []sms.EventType{sms.ReplyReceived}}})

	main, _ := c.Provider("main")
	settings := main.Settings.(*httpgw.Settings)
	equal(t, settings.Headers, map[string]string{"X-Key": "k"})
	equal(t, settings.Reply.ID, "data.id")
	equal(t, settings.Callback.Status, "status")
	main.Settings = nil
	equal(t, main, Provider{
		Name: "main", Type: "http", Rate: sms.Rate{Count: 600, Per: time.Minute}, Concurrency: 8,
		Timeout: 2 * time.Second, Cooldown: 500 * time.Millisecond, BreakerFailures: 3, BreakerRatio: 1,
		Price: 7900, Sender: "Acme", Idempotent: true, CallbackToken: "cb", Countries: []sms.Region{"GB", "IE"},
		Campaigns: []string{"news"}, Weight: 2, Simulated: true,
	})

	env := c.Env(main)
	equal(t, env.CallbackURL, "https://sms.example.com/smsd/callbacks/main/cb")
	equal(t, env.Templates["shipped"].Code, "SMS_1")
	equal(t, []any{env.Timeout, env.Concurrency, env.Idempotent}, []any{2 * time.Second, 8, true})
	spare := c.Env(c.Providers[1])
	equal(t, spare.CallbackURL, "https://sms.example.com/smsd/callbacks/spare")
	equal(t, len(spare.Templates), 0)

	message, err := c.Checker().Check(sms.Draft{Phone: "07400 123456", Content: "Order A17 costs $5"})
	if err != nil || message.Template != "shipped" {
		t.Errorf("checked as %+v, %v", message, err)
	}
}

func TestGatewayKeysOfEveryKind(t *testing.T) {
	c := mustParse(t, `[[provider]]
		type = "smpp"
		rate = "1/s"
		tls = true
		keep_alive = "7s"
		source_ton = 0x05
		statuses = { 0x401 = "permanent" }`, 0)
	settings := c.Providers[0].Settings.(*smpp.Settings)
	equal(t, []any{settings.TLS, settings.KeepAlive, *settings.SourceTON}, []any{true, 7 * time.Second, byte(5)})
	equal(t, settings.Statuses, map[string]sms.Class{"0x401": sms.Permanent})
}

func TestPriceIsExact(t *testing.T) {
	for price, want := range map[string]sms.Money{
		"0.0079": 7900, `"0.0079"`: 7900, "1_000": 1_000_000_000, "7.9e-3": 7900,
		"9007199254.740993": 9007199254740993, // no float64 has this value
	} {
		equal(t, mustParse(t, gateway+"price = "+price, NeedAll).Providers[0].Price, want)
	}
}

func TestDatabasePaths(t *testing.T) {
	for url, want := range map[string]string{
		"sqlite:../a b.db":                        "sqlite:/etc/a b.db",
		"sqlite:///var/smsd.db":                   "sqlite:/var/smsd.db",
		"mysql://u:p@a:1,b:2/db?tls=true":         "mysql://u:p@a:1,b:2/db?tls=true",
		"mysql://u:p@h/db?tls_ca=ca.pem&tls=true": "mysql://u:p@h/db?tls=true&tls_ca=%2Fetc%2Fsmsd%2Fca.pem",
	} {
		equal(t, mustParse(t, "database.url = '"+url+"'", NeedAll).Database.URL, want)
	}
}

func TestHookNameIsStable(t *testing.T) {
	hook := func(url string) Hook {
		return mustParse(t, "[[hook]]\nsecret = '"+testSecret+"'\nurl = '"+url+"'", 0).Hooks[0]
	}
	first := hook("https://u:one@example.com/private?key=1")
	equal(t, first.Events, sms.EventTypes)
	equal(t, hook("https://u:two@example.com/private?key=2").Name, first.Name)
	if !regexp.MustCompile(`^hook-[0-9a-f]{8}$`).MatchString(first.Name) || hook("https://example.com/other").Name == first.Name {
		t.Errorf("the name %q does not stand for the URL", first.Name)
	}
	unset := hook("${SMSD_TEST_HOOK}").Name
	t.Setenv("SMSD_TEST_HOOK", "https://example.com/")
	equal(t, hook("${SMSD_TEST_HOOK}").Name, unset)
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	text := fileText(t, "testdata/full.toml")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{"\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), utf16} {
		path := filepath.Join(t.TempDir(), "config.toml")
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		c, err := Load(path, NeedAll)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, c.Messages, mustParse(t, text, NeedAll).Messages)
	}
}

func TestMissingEmptyAndHugeFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.toml")
	if _, err := Load(path, 0); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "smsd init") {
		t.Errorf("missing file: %v", err)
	}
	for want, text := range map[string]string{"is empty": "\n", "1 MiB": strings.Repeat("#", maxFileSize+1)} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestExampleTextsNobody(t *testing.T) {
	c, err := Load("../../config.toml", NeedAll)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, len(c.Providers), 1)
	equal(t, c.Providers[0].Simulated, true)
	equal(t, c.Providers[0].Settings.(*httpgw.Settings).URL, "http://127.0.0.1:9025/send")
	equal(t, filepath.Base(c.Database.URL), "simulated.db")

	everything := regexp.MustCompile(`(?m)^# (\[|\w+ = )`).ReplaceAllString(fileText(t, "../../config.toml"), "$1")
	c = mustParse(t, everything, NeedDatabase)
	equal(t, []int{len(c.Templates), len(c.Redis), len(c.Hooks)}, []int{1, 1, 1})
}

func TestManual(t *testing.T) {
	manual := fileText(t, "../../docs/settings.md")
	for _, example := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(manual, -1) {
		mustParse(t, example[1], NeedProviders)
	}
	// The keys of one type of gateway, which are on other pages, are indented in this file.
	for _, key := range regexp.MustCompile(`(?m)^(\w+) =`).FindAllStringSubmatch(fileText(t, "testdata/full.toml"), -1) {
		if !strings.Contains(manual, "| `"+key[1]+"` |") {
			t.Errorf("the manual lacks %s", key[1])
		}
	}
}

func TestStarter(t *testing.T) {
	const url = `mysql://u:it's"\@db/shop`
	var tokens []string
	for _, typ := range catalog.Types() {
		text, err := Starter(StarterOptions{Provider: typ, Region: "gb", DatabaseURL: url, Server: true})
		if err != nil {
			t.Fatal(err)
		}
		c := mustParse(t, text, NeedDatabase|NeedServer)
		equal(t, []string{c.Providers[0].Type, string(c.Messages.Region), c.Database.URL}, []string{typ, "GB", url})
		for _, token := range []string{c.Server.Token, c.Providers[0].CallbackToken} {
			if len(token) < 26 || slices.Contains(tokens, token) {
				t.Errorf("the token %q is weak", token)
			}
			tokens = append(tokens, token)
		}
	}

	text, _ := Starter(StarterOptions{})
	c := mustParse(t, text, NeedDatabase|NeedServer)
	equal(t, []string{c.Server.Listen, string(c.Messages.Region), c.Providers[0].Type}, []string{"", "", "http"})

	for want, options := range map[string]StarterOptions{
		`did you mean "http"`: {Provider: "htp"},
		"region":              {Region: "Mars"},
		"database url":        {DatabaseURL: "postgres://db"},
	} {
		if _, err := Starter(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %s", options, err, want)
		}
	}
}
