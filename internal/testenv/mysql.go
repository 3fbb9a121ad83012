package testenv

import (
	"bytes"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	_ "github.com/go-sql-driver/mysql" // the "mysql" driver
)

const (
	mysqlUser    = "smsd"
	startTimeout = 2 * time.Minute
)

// MySQL is a throwaway MySQL or MariaDB server on loopback.
type MySQL struct {
	// Env is added to the server's environment from its next Restart.
	Env []string

	binary    string
	dir       string
	port      int
	password  string
	args      []string
	process   *Process
	databases atomic.Int64
}

// serverNames lists the programs that can serve, best first.
func serverNames() []string {
	if name := os.Getenv("SMSD_TEST_MYSQLD"); name != "" {
		return []string{name}
	}
	return []string{"mariadbd", "mysqld"}
}

// StartMySQL sets a server up in dir and waits until it answers. It runs with
// the server's own defaults, durability included, apart from extraArgs.
// SMSD_TEST_MYSQLD names the program when it is not mariadbd or mysqld.
func StartMySQL(dir string, extraArgs ...string) (*MySQL, error) {
	return startMySQL(dir, nil, extraArgs)
}

// startMySQL passes storageArgs to the set-up of the data folder as well as to the server.
func startMySQL(dir string, storageArgs, serverArgs []string) (*MySQL, error) {
	binary, err := LookPath(serverNames()...)
	if err != nil {
		return nil, err
	}
	m, err := setUpMySQL(binary, dir, storageArgs, serverArgs)
	if err == nil {
		err = m.start()
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

func setUpMySQL(binary, dir string, storageArgs, serverArgs []string) (*MySQL, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	m := &MySQL{binary: binary, dir: dir, port: FreePort(), password: rand.Text()}
	// Servers that share a tmpdir delete each other's temporary tables as they start.
	if err := os.MkdirAll(m.path("tmp"), 0o700); err != nil {
		return nil, err
	}
	common := append([]string{"--no-defaults", "--datadir=" + m.path("data"), "--tmpdir=" + m.path("tmp")}, storageArgs...)
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	if err := errors.Join(m.install(common), m.writeAccounts()); err != nil {
		return nil, err
	}
	m.args = slices.Concat(common, []string{
		"--bind-address=127.0.0.1",
		"--port=" + strconv.Itoa(m.port),
		"--socket=" + m.Socket(),
		"--pid-file=" + m.path("pid"),
		"--log-error=" + m.path("error.log"),
		"--init-file=" + m.path("accounts.sql"),
		"--skip-name-resolve", // keeps root, which has no password, off the network
		"--loose-mysqlx=off",
	}, serverArgs)
	return m, nil
}

func (m *MySQL) path(name string) string { return filepath.Join(m.dir, name) }

// install creates the system tables, which MariaDB leaves to a script.
func (m *MySQL) install(args []string) error {
	version, err := exec.Command(m.binary, "--version").Output()
	if err != nil {
		return fmt.Errorf("%s --version: %w", m.binary, err)
	}
	cmd := exec.Command(m.binary, slices.Concat(args, []string{"--initialize-insecure"})...)
	if bytes.Contains(version, []byte("MariaDB")) {
		const name = "mariadb-install-db"
		script, err := LookPath(filepath.Join(filepath.Dir(m.binary), name), name)
		if err != nil {
			return err
		}
		cmd = exec.Command(script, slices.Concat(args, []string{"--skip-test-db", "--skip-name-resolve"})...)
	}
	dieWithParent(cmd)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}

// writeAccounts writes what the server runs at every start. The account may
// grant, so that a test can make a lesser one.
func (m *MySQL) writeAccounts() error {
	var script []byte
	for _, host := range []string{"127.0.0.1", "localhost"} {
		account := fmt.Sprintf("'%s'@'%s'", mysqlUser, host)
		script = fmt.Appendf(script, "CREATE USER IF NOT EXISTS %s IDENTIFIED BY '%s';\n", account, m.password)
		script = fmt.Appendf(script, "GRANT ALL ON *.* TO %s WITH GRANT OPTION;\n", account)
	}
	return os.WriteFile(m.path("accounts.sql"), script, 0o600)
}

func (m *MySQL) start(onceArgs ...string) error {
	cmd := exec.Command(m.binary, slices.Concat(m.args, onceArgs)...)
	cmd.Env = append(os.Environ(), m.Env...)
	process, err := StartProcess(cmd)
	if err != nil {
		return err
	}
	m.process = process
	deadline := time.After(startTimeout)
	for {
		err := m.exec("DO 0")
		if err == nil {
			return nil
		}
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-process.Exited():
		case <-deadline:
			process.Kill()
		}
		log, _ := os.ReadFile(m.path("error.log"))
		return fmt.Errorf("%s did not start: %w\n%s", m.binary, err, log)
	}
}

func (m *MySQL) exec(statement string) error {
	db, err := sql.Open("mysql", fmt.Sprintf("%s:%s@tcp(%s)/", mysqlUser, m.password, m.Addr()))
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.Exec(statement)
	return err
}

// NewDatabase creates an empty database and returns its URL. The default
// charset is utf8mb3, so a column that fails to state its own loses emoji.
func (m *MySQL) NewDatabase() (url string, err error) {
	name := fmt.Sprintf("smsd%d", m.databases.Add(1))
	if err := m.exec("CREATE DATABASE " + name + " CHARACTER SET utf8mb3"); err != nil {
		return "", fmt.Errorf("create database: %w", err)
	}
	return fmt.Sprintf("mysql://%s:%s@%s/%s", mysqlUser, m.password, m.Addr(), name), nil
}

// Addr is the server's host and port.
func (m *MySQL) Addr() string { return fmt.Sprintf("127.0.0.1:%d", m.port) }

// Socket is the path of the server's Unix socket.
func (m *MySQL) Socket() string { return m.path("sock") }

// PID is the server's process id.
func (m *MySQL) PID() int { return m.process.PID() }

// Running reports whether the server's process is alive.
func (m *MySQL) Running() bool { return m.process.Running() }

// Kill crashes the server, as kill -9 does.
func (m *MySQL) Kill() { m.process.Kill() }

// Restart starts the server on the same port and data, killing it first if it runs.
func (m *MySQL) Restart() error {
	m.Kill()
	return m.start()
}

// Stop shuts the server down in good order. Its folder is the caller's to remove.
func (m *MySQL) Stop() {
	if m.exec("SHUTDOWN") == nil {
		select {
		case <-m.process.Exited():
		case <-time.After(startTimeout):
		}
	}
	m.Kill()
}
