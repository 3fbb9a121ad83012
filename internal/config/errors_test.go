package config

import (
	"errors"
	"strings"
	"testing"
)

// Wherever a case has hunter2, that is a secret.
var faults = []struct {
	text string
	line int
	want string
}{
	{"[databse]", 1, `did you mean "database"?`},
	{"[messages]\n\nRegion = 'US'", 3, `did you mean "region"?`},
	{"region = 'US'", 1, "move it to [messages]"},
	{gateway + "max_attempts = 3", 5, "move it to [dispatch]"},
	{"[log]\ncolour = true", 2, "use one of level"},
	{"[[provider]]\ntype = 'http'\nrates = '1/s'", 3, `did you mean "rate"?`},
	{gateway + "pasword = 'hunter2'", 5, `did you mean "password"?`},
	{gateway + "[provider.reply]\nsuccesses = ['0']", 6, `did you mean "success"?`},
	{"[provider]\ntype = 'http'", 1, "[[provider]], in double brackets"},
	{"[[server]]\ntoken = 'hunter2'", 1, "write [server]"},

	{"[server]\ntoken = hunter2", 2, "double quotes"},
	{"[server]\ntoken = 12hunter2", 2, "double quotes"},
	{"[server]\ntoken = \"hunter2\nlisten = ':1'", 2, "not valid TOML"},
	{"[server]\ntoken = “hunter2”", 2, "curly quotes"},
	{"[server]\ntoken = 'a'\ntoken = 'hunter2'", 3, "keep one"},
	{"[database]\nurl = \"sqlite:C:\\smsd.db\"", 2, "single quotes"},
	{"# settings\r[log]\r", 1, "LF or CRLF"},
	{"[messages]\nsender = 'Caf\xe9'", 2, "save the file as UTF-8"},

	{"database.url = 'postgres://u:hunter2@h/db'", 1, "mysql://"},
	{"database.url = 'sqlite::memory:'", 1, "must name a file"},
	{"messages.region = 'USA'", 1, "USA"},
	{"messages.region = '${SMSD_TEST_SECRET}'", 1, "${SMSD_TEST_SECRET}"},
	{"messages.sender = '${NAME:-Acme}'", 1, "$${"},
	{"messages.sender = 15550100", 1, "double quotes"},
	{"messages.max_segments = 0", 1, "from 1 to 255"},
	{"messages.cap_exempt = 'login'", 1, "square brackets"},
	{"messages.stop_words = ['!']", 1, "match no reply"},
	{"messages.start_words = ['stop.']", 1, "both"},
	{"dispatch.max_attempts = '3'", 1, "without quotes"},
	{"dispatch.max_attempts = -1", 1, "0 or more"},
	{"dispatch.lease = '900ms'", 1, `at least "1s"`},
	{"dispatch.lease = 60", 1, `"30s"`},
	{"dispatch.backoff = '0s'", 1, "longer than zero"},
	{"[dispatch]\nmax_backoff = '1s'", 2, "backoff (3s) is longer"},
	{"dispatch.on_unknown = 'resent'", 1, `did you mean "resend"?`},

	{"\n[server]\nlisten = ':1'", 2, "has no token"},
	{"server.token = ''", 1, "not empty"},
	{"server.token = 'hunter2 '", 1, "no spaces"},
	{"[server]\ntoken = 'hunter2'\nqueue_tokens = ['hunter2']", 3, "main token"},
	{"[server]\ntoken = 'a'\nlisten = '8025'", 3, "host and a port"},
	{"[server]\ntoken = 'a'\npublic_url = 'sms.example.com'", 3, "https://"},

	{"[[provider]]\nurl = 'x'", 1, "has no type"},
	{"[[provider]]\ntype = 'htttp'\nurl = 'x'", 2, `did you mean "http"?`},
	{"\n[[provider]]\ntype = 'http'\nurl = 'http://h'", 2, "has no rate"},
	{"\n[[provider]]\ntype = 'http'\nrate = '1/s'", 2, "url"},
	{"[[provider]]\ntype = 'http'\nrate = 10", 3, `"10/s"`},
	{"[[provider]]\ntype = 'http'\nrate = '1/s'\nurl = 'ftp://u:hunter2@h'", 4, "url"},
	{gateway + gateway, 5, "give each its own name"},
	{gateway + "name = 'a/b'", 5, "letters"},
	{gateway + "name = '" + strings.Repeat("a", 65) + "'", 5, "1 to 64"},
	{gateway + "price = 0.00000001", 5, "six decimal places"},
	{gateway + "price = -1", 5, "no sign"},
	{gateway + "breaker_ratio = nan", 5, "above 0"},
	{gateway + "callback_token = 'hunter2/'", 5, "goes in a URL"},
	{"[[provider]]\ntype = 'twilio'\nrate = '1/s'\nidempotent = true", 4, "text people twice"},
	{"[[provider]]\ntype = 'smpp'\nrate = '1/s'\nsource_ton = 256", 4, "out of range"},
	{gateway + "countries = []", 5, "remove the key"},
	{gateway + "countries = [\n'US',\n'XX']", 7, "XX"},
	{gateway + "headers = { Key = 7 }", 5, `"Key" in headers`},

	{"[[template]]\nname = 'a'\ntext = 'Hi {{name'", 3, "text"},
	{"[[template]]\nname = 'a'\ntext = 'Code ${smsd_code}'", 3, "{{smsd_code}}"},
	{gateway + "[[template]]\nname = 'a'\ntext = 'b'\ncodes.htp = 'c'", 8, `did you mean "http"?`},
	{"[[redis]]\nurl = 'redis://:hunter2%@h'\nlist = 'a'", 2, "percent-encoded"},
	{"[[redis]]\nurl = 'redis://h'\nlist = 'a'\ndead_list = 'a'", 4, "name another"},
	{"[[hook]]\nurl = 'http://h'\nsecret = 'hunter2'", 3, "whsec_"},
	{"[[hook]]\nurl = 'http://h'\nsecret = '" + testSecret + "'\nevents = ['message.fail']", 4, `did you mean "message.failed"?`},
}

func TestFaults(t *testing.T) {
	t.Setenv("SMSD_TEST_SECRET", strings.Repeat("hunter2", 20))
	for _, c := range faults {
		_, err := Parse(c.text, testPath, NeedAll)
		t.Log(err)
		fault, ok := errors.AsType[*Error](err)
		if !ok || fault.Line != c.line || !strings.Contains(fault.Problem, c.want) || strings.Contains(fault.Problem, "hunter2") {
			t.Errorf("%q\ngot  %v\nwant line %d: %s", c.text, err, c.line, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(fileText(f, "testdata/full.toml"))
	for _, c := range faults {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Parse(text, testPath, NeedAll); err != nil {
			fault, ok := errors.AsType[*Error](err)
			if !ok || fault.Line < 1 || strings.ContainsAny(fault.Problem, "\r\n") {
				t.Errorf("not one line with its place: %q", err)
			}
		}
	})
}
