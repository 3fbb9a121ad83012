package testenv

import (
	"cmp"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-sql-driver/mysql"
	_ "modernc.org/sqlite" // the "sqlite" driver
)

// The shared server never crashes, so it gives up durability for a quick start.
var (
	quickStorage = []string{
		"--innodb-flush-log-at-trx-commit=0",
		"--innodb-doublewrite=0",
		"--innodb-buffer-pool-size=64M",
		"--loose-innodb-log-file-size=16M",
		"--loose-innodb-redo-log-capacity=16M",
		"--innodb-flush-method=nosync",
		"--loose-debug-no-sync",
	}
	quickServer = []string{"--skip-log-bin", "--max-connections=1000"}
)

// shared is the server that all of a package's tests use.
var shared struct {
	start  sync.Once
	dir    string
	server *MySQL
	err    error
}

// Main runs a package's tests and then removes the shared server, if one was
// started. Call it from TestMain.
func Main(m *testing.M) {
	defer StopShared()
	m.Run()
}

// StopShared removes the shared server, for a TestMain that cannot call Main.
func StopShared() {
	if shared.server != nil {
		shared.server.Kill()
	}
	_ = os.RemoveAll(shared.dir) // at worst a temporary folder stays
}

// MySQLURL returns the URL of a new, empty database on the shared server.
func MySQLURL(t testing.TB) string {
	t.Helper()
	Program(t, serverNames()...)
	shared.start.Do(func() {
		if shared.dir, shared.err = os.MkdirTemp("", "smsd-mysql-"); shared.err == nil {
			shared.server, shared.err = startMySQL(shared.dir, quickStorage, quickServer)
		}
	})
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	url, err := shared.server.NewDatabase()
	if err != nil {
		t.Fatal(err)
	}
	return url
}

// SQLiteURL returns the URL of a database file that does not exist yet.
func SQLiteURL(t testing.TB) string {
	t.Helper()
	return "sqlite:" + filepath.Join(t.TempDir(), "smsd.db")
}

// EachDatabase runs test on an empty database of each kind, as the subtests "sqlite" and "mysql".
func EachDatabase(t *testing.T, test func(t *testing.T, url string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, SQLiteURL(t)) })
	t.Run("mysql", func(t *testing.T) { test(t, MySQLURL(t)) })
}

// Connect opens a database as an application would, until the test ends.
func Connect(t testing.TB, url string) *sql.DB {
	t.Helper()
	db, err := Open(url)
	if err == nil {
		t.Cleanup(func() { db.Close() })
		err = db.Ping()
	}
	if err != nil {
		t.Fatalf("connect: %v", err)
	}
	return db
}

// Open is Connect for programs that are not tests. It shares no code with the
// outbox, so what it sees is what any other client would.
func Open(databaseURL string) (*sql.DB, error) {
	if path, ok := strings.CutPrefix(databaseURL, "sqlite:"); ok {
		file := url.URL{Scheme: "file", Path: path, OmitHost: true, RawQuery: "_pragma=busy_timeout(30000)&_txlock=immediate"}
		return sql.Open("sqlite", file.String())
	}
	u, err := url.Parse(databaseURL)
	if err != nil {
		return nil, err
	}
	cfg := mysql.NewConfig()
	cfg.User = u.User.Username()
	cfg.Passwd, _ = u.User.Password()
	cfg.DBName = strings.TrimPrefix(u.Path, "/")
	socket := u.Query().Get("socket")
	cfg.Net, cfg.Addr = "tcp", cmp.Or(socket, u.Host)
	if socket != "" {
		cfg.Net = "unix"
	}
	return sql.Open("mysql", cfg.FormatDSN())
}
