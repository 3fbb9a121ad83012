package httpx

import (
	"bufio"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"smsd/internal/sms"
)

// remote can only be reached through the tests' proxies, since loopback is never proxied.
const remote = "gateway.invalid"

// serveTLS starts a server with a certificate for remote and loopback.
func serveTLS(t *testing.T) (*httptest.Server, *x509.CertPool) {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{DNSNames: []string{remote}, IPAddresses: []net.IP{{127, 0, 0, 1}}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "ok", r.Header.Get("Proxy-Authorization"))
	}))
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())
	return server, roots
}

func TestTLS(t *testing.T) {
	server, roots := serveTLS(t)
	client := newClient(t, server.URL)
	expect(t, post(t.Context(), client), sms.Transient, "TLS certificate not trusted")
	if _, err := client.Connect(t.Context()); err == nil {
		t.Error("Connect trusts the certificate")
	}

	client.route.tls.RootCAs = roots
	expect(t, post(t.Context(), client), sms.Accepted, "ok")
	if conn := client.idle.take(time.Now(), time.Now()); conn == nil {
		t.Error("a TLS connection cannot be reused")
	} else {
		client.idle.put(conn)
	}
	server.CloseClientConnections()
	expect(t, post(t.Context(), client), sms.Accepted, "ok")
}

func setProxy(t *testing.T, name, url string) {
	for _, other := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"} {
		t.Setenv(other, "")
		t.Setenv(strings.ToLower(other), "")
	}
	t.Setenv(name, url)
}

func splice(conn net.Conn, server *httptest.Server) {
	upstream, err := net.Dial("tcp", server.Listener.Addr().String())
	if err != nil {
		return
	}
	go func() {
		defer upstream.Close()
		_, _ = io.Copy(upstream, conn)
	}()
	_, _ = io.Copy(conn, upstream)
}

func TestProxies(t *testing.T) {
	server, roots := serveTLS(t)
	httpProxy := func(conn net.Conn) {
		r, err := http.ReadRequest(bufio.NewReader(conn))
		switch {
		case err != nil:
		case r.Header.Get("Proxy-Authorization") != BasicAuth("me", "proxy-password"):
			fmt.Fprint(conn, "HTTP/1.1 407 Who\r\nContent-Length: 0\r\n\r\n")
		case r.Method+" "+r.RequestURI == "CONNECT "+remote+":443":
			fmt.Fprint(conn, "HTTP/1.1 200 Connection established\r\n\r\n")
			splice(conn, server)
		case r.Method+" "+r.RequestURI == "POST http://"+remote+"/send":
			fmt.Fprint(conn, okReply)
		}
	}
	plain, _ := listen(t, httpProxy)
	secure, _ := listen(t, func(conn net.Conn) { httpProxy(tls.Server(conn, server.TLS)) })
	socks, _ := listen(t, func(conn net.Conn) {
		buf := make([]byte, 7+len(remote))
		_, _ = io.ReadFull(conn, buf[:3])
		_, _ = conn.Write([]byte{5, 0})
		if _, _ = io.ReadFull(conn, buf); strings.Contains(string(buf), remote) {
			_, _ = conn.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
			splice(conn, server)
		}
	})

	for _, c := range []struct {
		scheme, proxy string
		class         sms.Class
		want          string
	}{
		{"https", "http://me:proxy-password@" + plain, sms.Accepted, "ok"},
		{"https", "https://me:proxy-password@" + secure, sms.Accepted, "ok"},
		{"https", "socks5://" + socks, sms.Accepted, "ok"},
		{"https", plain, sms.Transient, "refused by the proxy"},
		{"http", "http://me:proxy-password@" + plain, sms.Accepted, "ok"},
		{"http", plain, sms.Account, "HTTP 407"},
	} {
		setProxy(t, strings.ToUpper(c.scheme)+"_PROXY", c.proxy)
		client := newClient(t, c.scheme+"://"+remote+"/send")
		if client.route.proxy == nil {
			t.Fatalf("%s is ignored", c.proxy)
		}
		client.route.tls.RootCAs = roots
		expect(t, post(t.Context(), client), c.class, c.want)
	}
}

func TestNoProxy(t *testing.T) {
	setProxy(t, "HTTPS_PROXY", "http://127.0.0.1:1")
	t.Setenv("NO_PROXY", ".invalid")
	if via := newClient(t, "https://"+remote).route.proxy; via != nil {
		t.Errorf("goes through %s", via)
	}
}
