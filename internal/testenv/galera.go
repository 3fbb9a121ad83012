package testenv

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const galeraLibrary = "/usr/lib/galera/libgalera_smm.so"

// Galera is a throwaway MariaDB cluster on loopback.
type Galera struct {
	Nodes []*MySQL
	// URL names an empty database, with every node as a host.
	URL string
}

// StartGalera starts a cluster that lasts until the test ends.
func StartGalera(t testing.TB, nodes int) *Galera {
	t.Helper()
	binary := Program(t, "mariadbd")
	Program(t, "rsync")
	if _, err := os.Stat(galeraLibrary); err != nil {
		Program(t, galeraLibrary) // skips or fails
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	first, err := setUpMySQL(binary, filepath.Join(dir, "0"), quickStorage, nil)
	must(err)
	peers := make([]string, nodes)
	for i := range peers {
		peers[i] = fmt.Sprint("127.0.0.1:", FreePort())
	}
	g := &Galera{Nodes: []*MySQL{first}}
	for i := 1; i < nodes; i++ {
		node, err := first.joiner(filepath.Join(dir, fmt.Sprint(i)))
		must(err)
		g.Nodes = append(g.Nodes, node)
	}
	must(errors.Join(os.Chmod(filepath.Dir(dir), 0o711), os.Chmod(dir, 0o711)))
	var hosts []string
	for i, node := range g.Nodes {
		must(node.admitRsync())
		node.args = append(node.args, galeraArgs(peers, i)...)
		if i == 0 {
			must(node.start("--wsrep-new-cluster"))
		} else {
			must(node.start())
		}
		t.Cleanup(node.Kill)
		hosts = append(hosts, node.Addr())
	}
	url, err := first.NewDatabase()
	must(err)
	g.URL = strings.Replace(url, first.Addr(), strings.Join(hosts, ","), 1)
	return g
}

// joiner is a server like m, with no data until the cluster gives it some.
func (m *MySQL) joiner(dir string) (*MySQL, error) {
	c := &MySQL{binary: m.binary, dir: dir, port: FreePort(), password: m.password, args: slices.Clone(m.args)}
	changes := strings.NewReplacer(m.dir, c.dir, fmt.Sprint("--port=", m.port), fmt.Sprint("--port=", c.port))
	for i, arg := range c.args {
		c.args[i] = changes.Replace(arg)
	}
	return c, errors.Join(os.MkdirAll(c.path("data"), 0o700), os.MkdirAll(c.path("tmp"), 0o700), c.writeAccounts())
}

// admitRsync lets a joining node's rsync fill the data folder. Started by root, it runs as nobody.
func (m *MySQL) admitRsync() error {
	const nobody = 65534
	if os.Geteuid() != 0 {
		return nil
	}
	return errors.Join(os.Chmod(m.dir, 0o711), os.Chown(m.path("data"), nobody, nobody))
}

func galeraArgs(peers []string, node int) []string {
	return []string{
		"--binlog-format=ROW",
		"--innodb-autoinc-lock-mode=2",
		"--wsrep-on=ON",
		"--wsrep-provider=" + galeraLibrary,
		"--wsrep-cluster-address=gcomm://" + strings.Join(peers, ","),
		"--wsrep-node-address=" + peers[node],
		"--wsrep-sst-method=rsync",
		fmt.Sprint("--wsrep-sst-receive-address=127.0.0.1:", FreePort()),
		fmt.Sprintf("--wsrep-provider-options=gmcast.listen_addr=tcp://%s;ist.recv_addr=127.0.0.1:%d;gcache.size=16M", peers[node], FreePort()),
	}
}
