package config

import (
	"strings"
	"testing"

	"smsd/internal/provider/httpgw"
)

func TestExpand(t *testing.T) {
	t.Setenv("A", "p@/ #+${A}")
	t.Setenv("PORT", "3306/db")
	const escaped = "p%40%2F%20%23%2B%24%7BA%7D"
	for text, want := range map[string]string{
		"Bearer ${A}!":                 "Bearer p@/ #+${A}!",
		"$A $$ $${A} ${{price}}":       "$A $$ ${A} ${{price}}",
		"mysql://u:${A}@h:${PORT}":     "mysql://u:" + escaped + "@h:3306/db",
		"redis://:${A}@h":              "redis://:" + escaped + "@h",
		"mysql://h:${PORT}":            "mysql://h:3306/db",
		"https://h/${PORT}?a=1&k=${A}": "https://h/3306/db?a=1&k=" + escaped,
	} {
		got, err := expand(text)
		if err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestUnsetNameStopsOnlyTheCommandsThatNeedIt(t *testing.T) {
	const unset = "'${SMSD_TEST_UNSET}'"
	for text, neededBy := range map[string]Need{
		"database.url = " + unset:                                               NeedDatabase,
		"server.token = " + unset:                                               NeedServer,
		"[[redis]]\nlist = 'a'\nurl = " + unset:                                 NeedServer,
		"[[hook]]\nurl = 'http://h'\nsecret = " + unset:                         NeedServer,
		"[[provider]]\ntype = 'http'\nrate = '1/s'\nurl = " + unset:             NeedProviders,
		gateway + "headers.Key = " + unset:                                      NeedProviders,
		gateway + "callback_token = " + unset:                                   NeedProviders | NeedServer,
		gateway + "[[template]]\nname = 'a'\ntext = 'b'\ncodes.http = " + unset: NeedProviders,
		"messages.region = " + unset:                                            NeedAll,
	} {
		for _, needs := range []Need{NeedDatabase, NeedProviders, NeedServer} {
			_, err := Parse(text, testPath, needs)
			if named := err != nil && strings.Contains(err.Error(), "SMSD_TEST_UNSET"); named != (needs&neededBy != 0) || !named && err != nil {
				t.Errorf("%q with needs %b: %v", text, needs, err)
			}
		}
	}
}

func TestUnsetNameIsNeverAValue(t *testing.T) {
	c := mustParse(t, "database.url = '${SMSD_TEST_UNSET}'\nserver.token = '${SMSD_TEST_UNSET}'\n"+gateway+"password = '${SMSD_TEST_UNSET}'", 0)
	equal(t, []string{c.Database.URL, c.Server.Token, c.Providers[0].Settings.(*httpgw.Settings).Password}, []string{"", "", ""})
}
