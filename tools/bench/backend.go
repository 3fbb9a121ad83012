package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"smsd/internal/testenv"
)

type engine string

const (
	sqlite  engine = "sqlite"
	mariadb engine = "mariadb"
	mysql   engine = "mysql"
)

// backend makes databases of one engine. A server runs with its own default settings.
type backend struct {
	engine  engine
	version string
	server  *testenv.MySQL // nil for SQLite

	// Fixtures, built by the first case that needs them.
	crowded, optedOut *site
}

func startBackend(e engine, mysqld, dir string) (b *backend, err error) {
	b = &backend{engine: e}
	if e == sqlite {
		return b, queryRow("sqlite::memory:", `SELECT sqlite_version()`, &b.version)
	}
	isMariaDB := mysqld == "" || inOutput(mysqld, `(MariaDB)`) == "MariaDB"
	switch {
	case e == mysql && isMariaDB:
		return nil, errors.New("-db mysql needs MySQL's own mysqld; name it with -mysqld")
	case e == mariadb && !isMariaDB:
		mysqld = ""
	}
	if err := os.Setenv("SMSD_TEST_MYSQLD", cmp.Or(mysqld, "mariadbd")); err != nil {
		return nil, err
	}
	if b.server, err = testenv.StartMySQL(filepath.Join(dir, string(e))); err != nil {
		return nil, err
	}
	url, err := b.server.NewDatabase()
	if err == nil {
		err = queryRow(url, `SELECT VERSION()`, &b.version)
	}
	if err != nil {
		b.stop()
		return nil, fmt.Errorf("%s: %w", e, err)
	}
	return b, nil
}

func (b *backend) stop() {
	if b.server != nil {
		b.server.Kill()
	}
}

// create returns the URL of an empty database, which is in dir if it is a file.
func (b *backend) create(dir string) string {
	if b.server == nil {
		return "sqlite:" + filepath.Join(dir, "smsd.db")
	}
	return get(b.server.NewDatabase())
}

// drop spares later cases the server's work on a database that is done with.
func drop(url string) {
	if strings.HasPrefix(url, "sqlite:") {
		return
	}
	if db, err := testenv.Open(url); err == nil {
		defer db.Close()
		_, _ = db.Exec(`DROP DATABASE ` + path.Base(url)) // at worst it goes with the server
	}
}

func queryRow(url, query string, into any) error {
	db, err := testenv.Open(url)
	if err != nil {
		return err
	}
	defer db.Close()
	return db.QueryRow(query).Scan(into)
}
