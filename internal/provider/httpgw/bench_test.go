package httpgw_test

import (
	"context"
	"net"
	"testing"

	"github.com/valyala/fasthttp"

	"smsd/internal/provider"
	pt "smsd/internal/provider/providertest"
	"smsd/internal/sms"
)

// BenchmarkSend includes the server, which allocates nothing.
func BenchmarkSend(b *testing.B) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		b.Fatal(err)
	}
	defer listener.Close()
	go func() {
		_ = fasthttp.Serve(listener, func(c *fasthttp.RequestCtx) { c.SetBodyString(`{"id":"id-1"}`) })
	}()
	p := pt.Open(b, settings(b, "http://"+listener.Addr().String(), ""), provider.Env{})
	req := pt.Request("your order has shipped")
	b.ReportAllocs()
	b.SetParallelism(64)
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			if got := p.Send(context.Background(), req); got.Class != sms.Accepted {
				b.Errorf("got %+v", got)
			}
		}
	})
}
