package dashboard_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"smsd/internal/daemon/daemontest"
	"smsd/internal/simulator"
	"smsd/internal/testenv"
)

type browser struct {
	t   *testing.T
	ctx context.Context
}

// openBrowser fails the test on any error in the console, such as a breach of the content security policy.
func openBrowser(t *testing.T) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium", "chromium-browser", "google-chrome")),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WindowSize(1280, 900))
	ctx, stopClock := context.WithTimeout(context.WithoutCancel(t.Context()), 2*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	console, watched := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(watched)
		for message, err := range console {
			if err == nil && (message.Type == chromedp.ConsoleError || message.Type == chromedp.ConsoleException) {
				t.Errorf("in the browser's console: %s (%s)", message.Text, message.URL)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		stopClock()
		<-watched
	})
	return browser{t, ctx}
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// await polls, since a page may be replaced while it is being asked.
func (b browser) await(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if met, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && (`+condition+`)`)); met && err == nil {
			return
		}
	}
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
	b.t.Fatalf("gave up waiting for %s (%v) in:\n%s", condition, err, text)
}

func (b browser) see(selector, text string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`document.querySelector(%q).innerText.replace(/\s+/g, " ").includes(%q)`, selector, text))
	b.await("document.documentElement.scrollWidth <= document.documentElement.clientWidth")
}

func click(selector string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS(selector))
}

func write(selector, text string) chromedp.Action[chromedp.Void] {
	return chromedp.SendKeys(chromedp.CSS(selector), text)
}

func TestFromUploadToDeliveredInABrowser(t *testing.T) {
	t.Parallel()
	b, d := openBrowser(t), start(t)
	d.Carrier.Set(simulator.Behaviour{Receipts: true})
	list := filepath.Join(t.TempDir(), "orders.csv")
	const rows = "Order;Mobile\nA1;(202) 555-0100\n<b>Caf\xe9</b>;202-555-0101\nA3;12\nA4;+1 202 555 0103\n"
	if err := os.WriteFile(list, []byte(rows), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := chromedp.Call(b.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Tokyo"}); err != nil {
		t.Fatal(err)
	}

	b.do(chromedp.Navigate(d.URL + "/login#token=" + daemontest.Token))
	b.see("main", "No campaigns yet")
	history, err := chromedp.Run(b.ctx, chromedp.NavigationEntries())
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range history.Entries {
		lacks(t, entry.URL, daemontest.Token)
	}

	b.do(click(`a[href="/new"]`))
	b.see("main", "Who is it for?")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{list}), click("#upload"))
	b.see("[role=alert]", "line 3 is not UTF-8")
	b.await(`document.querySelector("[name=reread]").hidden`)
	b.do(write("[name=encoding]", "W"))
	b.see(".scroll", "<b>Café</b>")
	b.await(`document.querySelector("[name=reread]").hidden && document.querySelector("[name=zone]").value === "Asia/Tokyo"`)

	b.do(write("textarea", "Ready: "), click(`[data-column="Order"]`))
	b.see("#preview", "Ready: A1 9 characters · 1 segment")
	b.see("#preview", "Ready: <b>Café</b>")
	b.do(click("#review"))
	b.see(".tiles", "To send 3 of 4 rows Left out 1 see why below Cost 0.15")
	b.see("#left-out", "Line 4")

	b.do(chromedp.EmulateViewport(360, 740), write("#test-phone", "415 555 0199\r"))
	b.see("#live", "Delivered")

	d.Carrier.Set(simulator.Behaviour{Receipts: true, Withhold: true})
	b.do(chromedp.DoubleClick(chromedp.CSS("#confirm")))
	b.see("main", "Queued 3 messages. Left out 1 row.")
	b.see("h1", "Sending")
	b.do(chromedp.Focus(chromedp.CSS("#export")))
	d.Carrier.Set(simulator.Behaviour{Receipts: true})
	b.see("#results", "Delivered 3") // with no reload
	b.await(`document.activeElement.id === "export"`)

	b.do(write("[type=search]", "202 555 0101\r"))
	b.see("main", "Ready: <b>Café</b>")
	b.see("time", "GMT+9")
	b.do(click(".brand"))
	b.see(".campaigns", "100% delivered")

	received := map[string]string{}
	for _, arrival := range d.Carrier.Arrivals() {
		received[arrival.To] += arrival.Text
	}
	equal(t, fmt.Sprint(received), "map[+12025550100:Ready: A1 +12025550101:Ready: <b>Café</b> +12025550103:Ready: A4 +14155550199:Ready: A1]")
}
