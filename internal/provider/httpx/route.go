package httpx

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"syscall"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"
)

var defaultPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}

var errProxyRefused = errors.New("the proxy refused a tunnel")

// route is the way to an endpoint: direct, or through the proxy that the environment names.
type route struct {
	endpoint   *url.URL
	proxy      *url.URL // nil when direct
	proxyLogin string
	// targetPrefix is set when a proxy relays plain requests, which must then name their origin.
	targetPrefix string
	tls          *tls.Config
}

func newRoute(endpoint *url.URL) (*route, error) {
	via, err := httpproxy.FromEnvironment().ProxyFunc()(endpoint)
	if err != nil || (via != nil && defaultPorts[via.Scheme] == "") {
		return nil, errors.New("HTTPS_PROXY and HTTP_PROXY must be http://, https:// or socks5:// URLs")
	}
	r := &route{
		endpoint: endpoint,
		proxy:    via,
		tls:      &tls.Config{MinVersion: tls.VersionTLS12, ClientSessionCache: tls.NewLRUClientSessionCache(0)},
	}
	if via != nil {
		r.proxyLogin = userAuth(via.User)
		if endpoint.Scheme == "http" && !isSOCKS(via) {
			r.targetPrefix = "http://" + endpoint.Host
		}
	}
	return r, nil
}

func (r *route) describe() string {
	switch {
	case r.targetPrefix != "":
		return "the proxy " + r.proxy.Host + " accepts connections"
	case r.endpoint.Scheme == "https":
		return r.endpoint.Host + " accepts connections and has a valid certificate"
	default:
		return r.endpoint.Host + " accepts connections, without TLS"
	}
}

// dial returns a connection that is ready for a request, with its deadline set.
func (r *route) dial(ctx context.Context, deadline time.Time) (*conn, error) {
	dialer := net.Dialer{Deadline: deadline}
	socket, err := dialer.DialContext(ctx, "tcp", address(cmp.Or(r.proxy, r.endpoint)))
	if err != nil {
		return nil, err
	}
	c := &conn{Conn: socket, socket: socket.(*net.TCPConn)}
	c.quiet = quietCheck(c.socket)
	defer c.closeOn(ctx)()
	if err := r.handshake(c, deadline); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (r *route) handshake(c *conn, deadline time.Time) error {
	if err := c.SetDeadline(deadline); err != nil {
		return err
	}
	if r.proxy != nil {
		if err := r.secure(c, r.proxy); err != nil {
			return err
		}
		if err := r.tunnel(c); err != nil {
			return err
		}
	}
	return r.secure(c, r.endpoint)
}

// secure starts TLS with peer, if its URL asks for it.
func (r *route) secure(c *conn, peer *url.URL) error {
	if peer.Scheme != "https" {
		return nil
	}
	config := r.tls.Clone()
	config.ServerName = peer.Hostname()
	client := tls.Client(c.Conn, config)
	c.Conn = client
	return client.Handshake()
}

// tunnel has the proxy connect c to the endpoint, unless it relays requests instead.
func (r *route) tunnel(c *conn) error {
	if r.targetPrefix != "" {
		return nil
	}
	target := address(r.endpoint)
	if isSOCKS(r.proxy) {
		socks, err := proxy.FromURL(r.proxy, dialed{c.Conn})
		if err == nil {
			_, err = socks.Dial("tcp", target)
		}
		return err
	}

	var request fasthttp.RequestHeader
	request.SetMethod(http.MethodConnect)
	request.SetRequestURI(target)
	request.SetHost(target)
	if r.proxyLogin != "" {
		request.Set("Proxy-Authorization", r.proxyLogin)
	}
	if _, err := c.Write(request.Header()); err != nil {
		return err
	}
	var reply fasthttp.ResponseHeader
	if err := reply.Read(bufio.NewReader(c)); err != nil {
		return fmt.Errorf("%w: %s", errProxyRefused, noReply(err).Reason)
	}
	if reply.StatusCode()/100 != 2 {
		return fmt.Errorf("%w: HTTP %d", errProxyRefused, reply.StatusCode())
	}
	return nil
}

// dialed gives the SOCKS client a connection that is open already.
type dialed struct{ conn net.Conn }

func (d dialed) Dial(string, string) (net.Conn, error) { return d.conn, nil }

func isSOCKS(u *url.URL) bool { return u.Scheme == "socks5" || u.Scheme == "socks5h" }

func address(u *url.URL) string {
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPorts[u.Scheme]))
}

func dialReason(err error) string {
	var lookup *net.DNSError
	var certificate *tls.CertificateVerificationError
	switch {
	case errors.As(err, &lookup):
		return "host not found"
	case errors.As(err, &certificate):
		return "TLS certificate not trusted"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "connection refused"
	case errors.Is(err, errProxyRefused):
		return "refused by the proxy"
	case errors.Is(err, os.ErrDeadlineExceeded), errors.Is(err, context.DeadlineExceeded):
		return "no connection in time"
	default:
		return "cannot connect"
	}
}
