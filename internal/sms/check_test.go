package sms

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestCheckFillsTheMessage(t *testing.T) {
	checker := Checker{Region: "GB", Templates: []Approved{
		{"any", mustTemplate(t, "{{text}}")},
		{"code", mustTemplate(t, "Your code is {{code}}")},
		{"your", mustTemplate(t, "Your {{thing}}")},
	}}
	at := instant(t, "2027-03-04T09:00:00Z")
	got, err := checker.Check(Draft{
		Phone: "07400 123456", Content: "Your code is 42", Campaign: " logins ", Priority: -5,
		SendAt: at, ExpiresAt: at.Add(time.Hour), Sender: "Acme", Ref: "r1",
	})
	want := Message{
		Phone: "+447400123456", Content: "Your code is 42", Campaign: "logins", Priority: -5,
		SendAt: at, ExpiresAt: at.Add(time.Hour), Sender: "Acme", Ref: "r1",
		Country: "GB", Zones: "Europe/London", Template: "code", Segments: 1,
	}
	if got != want || err != nil {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestCheckAcceptsTheLimits(t *testing.T) {
	got, err := Checker{}.Check(Draft{
		Phone: "+12025550143", Content: strings.Repeat("é", 1530), Priority: 1_000_000, Timezone: "Asia/Calcutta",
		Sender: strings.Repeat("店", 32), Ref: strings.Repeat("😀", 255), ExpiresAt: instant(t, "2038-01-18T23:59:59Z"),
	})
	if err != nil || got.Segments != 10 || got.Campaign != DefaultCampaign || got.Zones != "Asia/Calcutta" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestCheckRejects(t *testing.T) {
	at := instant(t, "2027-03-04T09:00:00Z")
	for _, c := range []struct {
		field, reason string
		draft         Draft
	}{
		{"content", "no text", Draft{Content: " \r\n\u00a0\u200b"}},
		{"content", "garbled content", Draft{Content: "caf\xe9"}},
		{"content", "garbled content", Draft{Content: "caf\ufffd"}},
		{"content", "garbled content", Draft{Content: "h\x00i"}},
		{"content", "text too long", Draft{Content: strings.Repeat("a", 307)}},
		{"content", "text too long", Draft{Content: strings.Repeat("中", 1<<20)}},
		{"campaign", "campaign too long", Draft{Campaign: strings.Repeat("a", 101)}},
		{"campaign", "control character in campaign", Draft{Campaign: "a\x1b[2J"}},
		{"sender", "sender too long", Draft{Sender: strings.Repeat("a", 33)}},
		{"sender", "control character in sender", Draft{Sender: "a\r\nb"}},
		{"ref", "ref too long", Draft{Ref: strings.Repeat("a", 256)}},
		{"ref", "garbled ref", Draft{Ref: "\xff"}},
		{"priority", "priority out of range", Draft{Priority: -1_000_001}},
		{"priority", "priority out of range", Draft{Priority: 1_000_001}},
		{"timezone", "unknown time zone", Draft{Timezone: "Mars/Olympus"}},
		{"timezone", "unknown time zone", Draft{Timezone: "Local"}},
		{"timezone", "unknown time zone", Draft{Timezone: "localtime"}},
		{"send_at", "send_at out of range", Draft{SendAt: instant(t, "2038-01-19T00:00:00Z")}},
		{"expires_at", "expires_at out of range", Draft{ExpiresAt: time.Unix(0, 0)}},
		{"expires_at", "expires before it is due", Draft{SendAt: at, ExpiresAt: at}},
	} {
		if c.field != "content" {
			c.draft.Content = "Hi"
		}
		// A missing region must not hide a fault that setting it would not mend.
		for _, c.draft.Phone = range []string{"+12025550143", "2025550143"} {
			_, err := Checker{MaxSegments: 2}.Check(c.draft)
			if got, ok := errors.AsType[*Rejection](err); !ok || got.Field != c.field || got.Reason != c.reason {
				t.Errorf("%s: got %v", c.reason, err)
			}
		}
	}
	if _, err := (Checker{}).Check(Draft{Phone: "2025550143", Content: "Hi"}); !errors.Is(err, ErrNoRegion) {
		t.Errorf("got %v, want ErrNoRegion", err)
	}
}

func TestCheckFindsCountryAndZones(t *testing.T) {
	for _, want := range []Message{
		{Phone: "+12125550143", Country: "US", Zones: "America/New_York"},
		{Phone: "+12135550143", Country: "US", Zones: "America/Los_Angeles"},
		{Phone: "+14165550143", Country: "CA", Zones: "America/Toronto"},
		{Phone: "+33612345678", Country: "FR", Zones: "Europe/Paris"},
		{Phone: "+34612345678", Country: "ES", Zones: "Europe/Madrid"},
		{Phone: "+4915123456789", Country: "DE", Zones: "Europe/Berlin"},
		{Phone: "+8613123456789", Country: "CN", Zones: "Asia/Shanghai"},
		{Phone: "+77710009998", Country: "KZ", Zones: "Asia/Almaty"},
		{Phone: "+62812345678", Country: "ID", Zones: "Asia/Jakarta,Asia/Jayapura,Asia/Makassar"},
		{Phone: "+881612345678"}, // a satellite phone
	} {
		got, err := Checker{}.Check(Draft{Phone: string(want.Phone), Content: "Hi"})
		if err != nil || got.Country != want.Country || got.Zones != want.Zones {
			t.Errorf("%s: %q, %q, %v", want.Phone, got.Country, got.Zones, err)
		}
	}
}

func TestEveryRegionHasOfficeHours(t *testing.T) {
	window := mustWindow(t, "09:00-18:00")
	for _, p := range plans().regional {
		zones := p.zonesOf(Phone("+" + p.code + p.metadata.GetMobile().GetExampleNumber()))
		if !slices.IsSorted(strings.Split(string(zones), ",")) {
			t.Errorf("%s: %s is not sorted", p.region, zones)
		}
		for _, now := range []time.Time{instant(t, "2027-01-15T00:00:00Z"), instant(t, "2027-07-15T00:00:00Z")} {
			if _, until := window.At(now, zones); until.IsZero() || until.Sub(now) > day {
				t.Errorf("%s: %s has no common hours near %s", p.region, zones, now)
			}
		}
	}
}

// mobileDrafts makes drafts to random valid mobiles, with their numbers after a prefix.
func mobileDrafts(count int, among []*plan, prefix func(*plan) string) []Draft {
	source := newDigitSource()
	var drafts []Draft
	for len(drafts) < count {
		p := among[source.IntN(len(among))]
		national := source.matching(p.metadata.GetMobile().GetNationalNumberPattern())
		if _, err := ParsePhone(prefix(p)+national, p.region); err == nil {
			drafts = append(drafts, Draft{Phone: prefix(p) + national, Content: "Hi Sam, your order A17 has shipped and arrives on Tuesday.", Campaign: "orders"})
		}
	}
	return drafts
}

func plusCode(p *plan) string { return "+" + p.code }

func TestAutomatonIsBuiltSafelyByManyGoroutines(t *testing.T) {
	pattern := plans().byRegion["US"].metadata.GetMobile().GetNationalNumberPattern()
	fresh := &automaton{pattern: pattern}
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			source := newDigitSource()
			for range 500 {
				if digits := source.matching(pattern); !fresh.matches(digits) || fresh.matches(digits+"0") {
					t.Errorf("wrong answer for %s", digits)
				}
			}
		})
	}
	group.Wait()
}

func BenchmarkCheck(b *testing.B) {
	run := func(name string, checker Checker, drafts []Draft) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if _, err := checker.Check(drafts[i%len(drafts)]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	const count = 20_000
	run("E164/world", Checker{}, mobileDrafts(count, plans().regional, plusCode))
	for _, region := range []Region{"US", "GB", "CN", "BR"} {
		home := []*plan{plans().byRegion[region]}
		run("E164/"+string(region), Checker{}, mobileDrafts(count, home, plusCode))
		run("national/"+string(region), Checker{Region: region},
			mobileDrafts(count, home, func(p *plan) string { return p.metadata.GetNationalPrefix() + " " }))
	}
}
