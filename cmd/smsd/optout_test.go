package main

import (
	"testing"

	"smsd/internal/simulator"
	"smsd/internal/sms"
)

func TestOptOutsStopQueuedAndImportedMessages(t *testing.T) {
	onEachDatabase(t, func(s *site) {
		s.queue(4)
		s.smsd(0, "optout", "add", phone(0), "+1 202 555 0100", phone(3), "--json").gives(`{"added":2}`)
		s.smsd(exitError, "optout", "add", phone(2), "nonsense").complains("nonsense")
		s.write("stop.csv", "Name;Mobile\nBob;202-555-0101\nCy;none\n")
		s.smsd(exitError, "optout", "import", "stop.csv", "--region", "US").says("Added 1 number", "line 3").complains("1 row")
		s.smsd(0, "optout", "remove", "202-555-0103", "--region", "US", "--json").gives(`{"removed":1}`)
		s.smsd(0, "optout", "list").says(phone(0), phone(1)).hides(phone(2), phone(3))

		s.smsd(0, "run", "--drain")
		s.hasCounts(counts{sms.Sent: 2, sms.Suppressed: 2})
		s.queue(3, "--text", "Second offer", "--send", "--json").gives(`{"rows":3,"queued":1,"opted_out":2}`)
		s.smsd(0, "send", "202-555-0100", "Third offer", "--region", "US").says("opt-out list")
		s.smsd(0, "run", "--drain")
		s.textedOnce(3)

		s.smsd(0, "campaign", "login", "--essential")
		s.queue(1, "--text", "Your code", "--campaign", "login", "--send")
		s.textedOnce(4)
	})
}

func TestRepliesAndReceiptsAreReported(t *testing.T) {
	onEachDatabase(t, func(s *site) {
		s.settings["provider"] = table{}
		s.set("provider", table{"type": "smpp", "address": s.carrier.SMPPAddress(), "system_id": "smsd", "password": "secret", "rate": "unlimited", "sender": "Acme"})
		s.carrier.Set(simulator.Behaviour{Receipts: true})
		s.smsd(0, "replies").says("No replies")
		s.queue(2)
		daemon := s.start("run")
		s.awaitCounts(counts{sms.Delivered: 2})
		s.must(s.carrier.Reply(phone(0), "Stop"))
		s.must(s.carrier.Reply(phone(1), "谢谢"))
		s.must(s.carrier.WaitUntil(s.ctx, func(stats simulator.Stats) bool { return stats.Replies == 2 }))
		daemon.stop().hides("谢谢", phone(0)[2:])

		s.smsd(0, "status", "--campaign", "sale").says("Delivery rate", "100.0%")
		s.smsd(0, "replies").says("Stop", "谢谢")
		s.smsd(0, "replies", phone(1), "--json").says("谢谢").hides("Stop")
		s.smsd(0, "show", phone(0)).says("opt-out list", "delivered", "Stop")
		s.smsd(0, "forget", phone(1), "--json").gives(`{"messages":1,"replies":1}`)
		s.smsd(0, "replies").hides("谢谢")
	})
}
