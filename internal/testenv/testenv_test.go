package testenv

import (
	"database/sql"
	"strings"
	"testing"
)

func TestMain(m *testing.M) { Main(m) }

func mustExec(t *testing.T, db *sql.DB, statement string) {
	t.Helper()
	if _, err := db.Exec(statement); err != nil {
		t.Fatal(err)
	}
}

func wantRows(t *testing.T, db *sql.DB, want int) {
	t.Helper()
	var got int
	if err := db.QueryRow("SELECT COUNT(*) FROM t").Scan(&got); err != nil || got != want {
		t.Fatalf("%d rows (%v), want %d", got, err, want)
	}
}

func TestEveryDatabaseStartsEmpty(t *testing.T) {
	for range 2 {
		EachDatabase(t, func(t *testing.T, url string) {
			mustExec(t, Connect(t, url), "CREATE TABLE t (n INT)")
			wantRows(t, Connect(t, url), 0)
		})
	}
}

func TestDefaultCharsetIsUTF8MB3OverTheSocketToo(t *testing.T) {
	url := MySQLURL(t)
	var charset string
	err := Connect(t, url+"?socket="+shared.server.Socket()).QueryRow("SELECT @@character_set_database").Scan(&charset)
	if err != nil || charset != "utf8mb3" {
		t.Fatalf("charset %q, %v", charset, err)
	}
}

func TestCommitsSurviveACrash(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a server of its own")
	}
	Program(t, serverNames()...)
	server, err := StartMySQL(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer server.Stop()
	url, err := server.NewDatabase()
	if err != nil {
		t.Fatal(err)
	}
	db := Connect(t, url)
	mustExec(t, db, "CREATE TABLE t AS SELECT 1 AS n")
	server.Kill()
	if db.Ping() == nil {
		t.Fatal("the server answers after Kill")
	}
	if err := server.Restart(); err != nil {
		t.Fatal(err)
	}
	wantRows(t, db, 1)
}

func TestProxy(t *testing.T) {
	url := MySQLURL(t)
	proxy := NewProxy(shared.server.Addr())
	defer proxy.Close()
	db := Connect(t, strings.Replace(url, shared.server.Addr(), proxy.Addr(), 1))
	mustExec(t, db, "CREATE TABLE t (n INT)")

	proxy.Cut()
	if db.Ping() == nil {
		t.Fatal("the server answers through a cut proxy")
	}
	proxy.Restore()

	for stored, cut := range []func() <-chan struct{}{proxy.CutBeforeCommit, proxy.CutAfterCommit} {
		sprung := cut()
		tx, err := db.Begin()
		if err != nil {
			t.Fatal(err)
		}
		if _, err := tx.Exec("INSERT INTO t VALUES (1)"); err != nil {
			t.Fatal(err)
		}
		if tx.Commit() == nil {
			t.Fatal("the client saw its COMMIT succeed")
		}
		<-sprung
		wantRows(t, db, stored)
	}
}
