package daemon_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"smsd/internal/daemon/daemontest"
	"smsd/internal/testenv"
)

const examples = "../../examples/queue/"

func TestTheSQLExample(t *testing.T) {
	t.Parallel()
	script, err := os.ReadFile(examples + "queue.sql")
	if err != nil {
		t.Fatal(err)
	}
	testenv.EachDatabase(t, func(t *testing.T, url string) {
		d := daemontest.Start(t, url, daemontest.Settings)
		db := testenv.Connect(t, url)
		db.SetMaxOpenConns(1) // the script is one transaction
		for statement := range strings.SplitSeq(strings.TrimSpace(string(script)), ";\n\n") {
			if _, err := db.Exec(statement); err != nil {
				t.Fatal(err)
			}
		}
		d.Await("both messages", func() bool { return d.Status("counts.sent") == "2" })
		equal(t, d.Status(`campaigns.#(name=="login").counts.sent`), "1")
	})
}

func TestTheHTTPExamples(t *testing.T) {
	t.Parallel()
	const awkward = "Say \"hi\" & 100% \\ 订单\n😀"
	for name, example := range map[string]struct {
		text    string
		command func(t *testing.T) []string
	}{
		"curl": {"Your order A17 has shipped.", func(t *testing.T) []string {
			testenv.Program(t, "curl")
			return []string{"sh", examples + "queue.sh"}
		}},
		"php": {awkward, func(t *testing.T) []string { return []string{testenv.Program(t, "php"), examples + "queue.php"} }},
		"c": {awkward, func(t *testing.T) []string {
			testenv.Program(t, "curl-config")
			program := filepath.Join(t.TempDir(), "queue")
			build := exec.Command(testenv.Program(t, "cc"), "-Wall", "-Wextra", "-Werror", examples+"queue.c", "-o", program, "-lcurl")
			if output, err := build.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			return []string{program}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			args := append(example.command(t), alice, example.text, "order 17")
			d := daemontest.Start(t, testenv.SQLiteURL(t), daemontest.Settings)
			run := func(token string) (string, bool) {
				cmd := exec.Command(args[0], args[1:]...)
				cmd.Env = append(os.Environ(), "SMSD_URL="+d.URL, "SMSD_TOKEN="+token, "no_proxy=127.0.0.1")
				output, err := cmd.CombinedOutput()
				return string(output), err == nil
			}
			first, ok := run(daemontest.QueueToken)
			if again, _ := run(daemontest.QueueToken); !ok || again != first {
				t.Fatalf("printed %q, and then %q", first, again)
			}
			d.Await("the message", func() bool { return d.Status("counts.[queued,sending,sent]") == "[0,0,1]" })
			equal(t, d.Carrier.Arrivals()[0].Text, example.text)

			complaint, ok := run("wrong")
			daemontest.Equal(t, ok, false)
			contains(t, complaint, "the token is not one of those")
		})
	}
}
