//go:build linux

package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"smsd/internal/simulator"
	"smsd/internal/sms"
	"smsd/internal/testenv"
	"smsd/tools/internal/rig"
)

func ownServer(t *testing.T, args ...string) *testenv.MySQL {
	t.Helper()
	testenv.MySQLURL(t) // skips if there is no server to run
	server := must(testenv.StartMySQL(t.TempDir(), args...))(t)
	t.Cleanup(server.Kill)
	return server
}

func TestClocksAndZonesChangeNothing(t *testing.T) {
	binary := smsdBinary(t)
	library := must(exec.Command(testenv.Program(t, "faketime"), "-m", "-f", "+0", "printenv", "LD_PRELOAD").Output())(t)
	server := ownServer(t, "--default-time-zone=+05:45")
	for _, skew := range []string{"-9d", "+9d"} {
		t.Run(skew, func(t *testing.T) {
			server.Env = []string{"LD_PRELOAD=" + strings.TrimSpace(string(library)), "FAKETIME=" + skew, "FAKETIME_DONT_FAKE_MONOTONIC=1"}
			ok(t, server.Restart())
			s := openSite(t, binary, must(server.NewDatabase())(t), simulator.Behaviour{Withhold: true})
			s.await(`ABS(UNIX_TIMESTAMP() - ?) > 8 * 86400`, time.Now().Unix())
			const workers, people = 5, 100
			s.config.Dispatch.Lease, s.provider().Concurrency, s.provider().Rate = "3s", workers, "200/s"
			for _, zone := range []string{"Pacific/Kiritimati", "Pacific/Pago_Pago", "UTC"} {
				must(s.join(s.ctx, []string{"TZ=" + zone}))(t)
			}
			must(s.db.Exec(`INSERT INTO sms (phone, content, send_at, expires_at) VALUES
				(?, 'later', NOW() + INTERVAL 1 HOUR, NULL), (?, ?, NOW() - INTERVAL 1 HOUR, NOW() + INTERVAL 1 HOUR)`,
				rig.Phone(people), rig.Phone(0), rig.Text(0)))(t)
			must(s.cli.Run(s.ctx, "send", rig.Phone(people), "later", "--at", "1h"))(t)
			s.queue(1, people-1, "--expires", "1h")
			ok(t, s.awaitReceived(s.ctx, 3*workers))

			// The dead daemon's lease must lapse, and nobody else's messages be lost with it.
			e, victim := newEvidence(people), must(s.awaitLease(s.ctx, s.daemons[0]))(t)
			for _, id := range must(s.claimed(s.ctx, victim))(t) {
				e.inFlight[id] = true
			}
			s.daemons[0].Kill()
			ok(t, s.awaitLapse(s.ctx, victim))
			s.carrier.Set(simulator.Behaviour{})
			s.await(`(SELECT COUNT(*) FROM sms_log) >= ?`, people)

			if left := must(must(s.db.Exec(`DELETE FROM sms WHERE content = 'later'`))(t).RowsAffected())(t); left != 2 {
				t.Error("a message for an hour from now did not wait")
			}
			if v := s.finish(e); v.states[sms.Unknown] != workers {
				t.Errorf("the states are %v, want %d unknown", v.states, workers)
			}
		})
	}
}

// selfSigned writes a certificate for 127.0.0.1 and its key.
func selfSigned(t *testing.T) (certificate, key string) {
	t.Helper()
	private := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "smsd test"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		ok(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	return write("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, private.Public(), private))(t)),
		write("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(private))(t))
}

func TestTLSAndUnixSocket(t *testing.T) {
	binary := smsdBinary(t)
	certificate, key := selfSigned(t)
	stranger, _ := selfSigned(t)
	server := ownServer(t, "--ssl-cert="+certificate, "--ssl-key="+key)
	url := must(server.NewDatabase())(t)
	s := openSite(t, binary, url+"?socket="+server.Socket(), simulator.Behaviour{})
	must(s.db.Exec(`ALTER USER 'smsd'@'127.0.0.1' REQUIRE SSL`))(t)
	drain := func(url string) error {
		s.config.Database.URL = url
		_, err := must(s.smsd("drain"))(t).Run(s.ctx, "run", "--drain")
		return err
	}

	for options, cause := range map[string]string{"": "Access denied", "?tls=true": "certificate", "?tls_ca=" + stranger: "certificate"} {
		if err := drain(url + options); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("with %q: got %v, want a refusal that says %q", options, err, cause)
		}
	}
	good := []string{"?tls_ca=" + certificate, "?tls=skip-verify", "?socket=" + server.Socket()}
	for person, options := range good {
		s.queue(person, 1)
		ok(t, drain(url+options))
	}
	s.finishAllSent(len(good))
}

func TestGaleraWriterKilledMidCampaign(t *testing.T) {
	const people = 3000
	binary := smsdBinary(t)
	cluster := testenv.StartGalera(t, 3)
	var hosts []string
	for _, node := range cluster.Nodes {
		hosts = append(hosts, node.Addr())
	}
	// The test itself watches through the last node, while smsd writes to the first.
	lastNode := strings.Replace(cluster.URL, strings.Join(hosts, ","), hosts[2], 1)
	s := openSite(t, binary, lastNode, simulator.Behaviour{Latency: latency})
	s.await(`(SELECT variable_value FROM information_schema.global_status WHERE variable_name = 'wsrep_cluster_size') = 3`)
	s.config.Database.URL, s.config.Dispatch.Lease, s.provider().Rate = cluster.URL, "3s", "500/s"
	s.cli = must(s.smsd("cli"))(t)
	fleet := s.run(3)
	s.queue(0, people*2/3)

	ok(t, s.awaitReceived(s.ctx, people/6))
	cluster.Nodes[0].Kill()
	if s.carrier.Stats().Received >= people*2/3 {
		t.Fatal("the campaign was over before the writer died")
	}
	ok(t, retry(s.ctx, "an import", func() error { return s.importList(s.ctx, people*2/3, people/3) }))
	// Two nodes now take writes at once, as they do for a while after one has come back.
	s.config.Database.URL = lastNode
	fleet = append(fleet, s.run(1)...)
	ok(t, s.awaitFinished(s.ctx))
	for _, d := range fleet {
		if !d.Running() {
			t.Errorf("a daemon exited: %v", d.Wait(s.ctx))
		}
	}
	s.finishAllSent(people)
}
