package outbox

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-sql-driver/mysql"
)

// mysqlURL splits off the hosts, since net/url takes only one.
var mysqlURL = regexp.MustCompile(`^(mysql://(?:[^/]*@)?)([^/@]*)(/.*)$`)

var errMySQLURL = errors.New("the database url must look like mysql://user:password@host:3306/db, " +
	"with any / ? # or % in the password written as %2F %3F %23 %25")

func newMySQL(address string) (*mysqlDialect, error) {
	parts := mysqlURL.FindStringSubmatch(address)
	if parts == nil {
		return nil, errMySQLURL
	}
	u, err := url.Parse(parts[1] + "host" + parts[3])
	if err != nil || len(u.Path) < 2 || strings.Contains(u.Path, "@") || u.Hostname() != "host" {
		return nil, errMySQLURL // err would quote the password
	}
	config := mysql.NewConfig()
	config.User, config.DBName, config.Net = u.User.Username(), u.Path[1:], "tcp"
	config.Passwd, _ = u.User.Password()
	config.Collation = "utf8mb4_bin"
	config.InterpolateParams = true
	config.ClientFoundRows = true
	config.RejectReadOnly = true
	config.Timeout, config.WriteTimeout = 5*time.Second, 30*time.Second
	config.Logger = &mysql.NopLogger{}
	d := &mysqlDialect{config: config}
	for host := range strings.SplitSeq(parts[2], ",") {
		if _, _, err := net.SplitHostPort(host); err != nil {
			host += ":3306"
		}
		d.hosts = append(d.hosts, host)
	}
	return d, d.applyOptions(u.Query())
}

func (d *mysqlDialect) applyOptions(options url.Values) error {
	for name := range options {
		switch value := options.Get(name); {
		case name == "socket":
			d.config.Net, d.hosts = "unix", []string{value}
		case name == "tls" && (value == "true" || value == "skip-verify" || value == "false"):
			d.config.TLSConfig = value
		case name == "tls_ca":
			pem, err := os.ReadFile(filepath.Clean(value))
			if err != nil {
				return fmt.Errorf("tls_ca in the database url: %w", err)
			}
			d.config.TLS = &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
			if !d.config.TLS.RootCAs.AppendCertsFromPEM(pem) {
				return fmt.Errorf("tls_ca in the database url: %s holds no PEM certificate", value)
			}
		default:
			return fmt.Errorf("the database url has a bad option %q; use tls=true, tls=skip-verify, tls_ca=FILE or socket=PATH", name)
		}
	}
	return nil
}

// hostList connects to the first host that is fit to serve.
type hostList struct {
	config    *mysql.Config
	hosts     []string
	isolation string
	galera    *atomic.Bool
}

func (*hostList) Driver() driver.Driver { return mysql.MySQLDriver{} }

func (h *hostList) Connect(ctx context.Context) (conn driver.Conn, err error) {
	for _, host := range h.hosts {
		if conn, err = h.connectTo(ctx, host); err == nil {
			break
		}
	}
	return conn, err
}

func (h *hostList) connectTo(ctx context.Context, host string) (driver.Conn, error) {
	config := h.config.Clone()
	config.Addr = host
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*config.Timeout)
	defer cancel()
	conn, err := connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if err := h.prepare(ctx, conn); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func (h *hostList) prepare(ctx context.Context, conn driver.Conn) error {
	for _, statement := range []string{
		"SET SESSION TRANSACTION ISOLATION LEVEL " + h.isolation,
		"DO 1", // a Galera node that is cut off from its cluster refuses this
	} {
		if _, err := conn.(driver.ExecerContext).ExecContext(ctx, statement, nil); err != nil {
			return err
		}
	}
	if !h.config.MultiStatements {
		return nil // only a connection that may pipeline needs to know of Galera
	}
	rows, err := conn.(driver.QueryerContext).QueryContext(ctx, "SHOW GLOBAL VARIABLES LIKE 'wsrep_on'", nil)
	if err != nil {
		return err
	}
	defer rows.Close()
	variable := make([]driver.Value, 2)
	if err = rows.Next(variable); errors.Is(err, io.EOF) {
		return nil // the server was built without Galera
	}
	if value, _ := variable[1].([]byte); err == nil && string(value) != "OFF" {
		h.galera.Store(true)
	}
	return err
}
