package server_test

import (
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"smsd/internal/daemon/daemontest"
	"smsd/internal/testenv"
)

// BenchmarkQueueOne posts single messages from 256 connections. The clients share the process, and each answer follows a commit.
func BenchmarkQueueOne(b *testing.B) {
	for _, name := range []string{"plain", "keyed"} {
		b.Run(name, func(b *testing.B) {
			url, client := serveAlone(b, nil)+"/v1/messages", &fasthttp.Client{}
			var keys atomic.Int64
			b.SetParallelism(max(1, 256/runtime.GOMAXPROCS(0)))
			b.ReportAllocs()
			b.ResetTimer()
			b.RunParallel(func(pb *testing.PB) {
				var request fasthttp.Request
				var response fasthttp.Response
				request.SetRequestURI(url)
				request.Header.SetMethod(http.MethodPost)
				request.Header.Set("Authorization", "Bearer "+daemontest.QueueToken)
				request.SetBodyString(strings.Replace(hello, "Hello", "Your order A17 has shipped, and should be with you on Friday.", 1))
				for pb.Next() {
					if name == "keyed" {
						request.Header.Set("Idempotency-Key", strconv.FormatInt(keys.Add(1), 10))
					}
					if err := client.Do(&request, &response); err != nil || response.StatusCode() != http.StatusAccepted {
						b.Errorf("%v %s", err, response.Body())
						return
					}
				}
			})
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "requests/s")
		})
	}
}

// BenchmarkPostToCarrier times a message from its POST to an idle daemon until the carrier has it.
func BenchmarkPostToCarrier(b *testing.B) {
	d := daemontest.Start(b, testenv.SQLiteURL(b), daemontest.Settings)
	var took []time.Duration
	for b.Loop() {
		time.Sleep(10 * time.Millisecond) // so that the daemon is idle
		began := time.Now()
		d.Queue(alice, "Hello")
		if err := d.Carrier.Wait(b.Context(), len(took)+1); err != nil {
			b.Fatal(err)
		}
		took = append(took, time.Since(began))
	}
	slices.Sort(took)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
}
