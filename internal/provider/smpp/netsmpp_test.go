package smpp

import (
	"bufio"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"smsd/internal/sms"
	"smsd/internal/testenv"
)

// perlSMSC is testdata/smsc.pl, which shares no code with the client.
type perlSMSC struct {
	t     *testing.T
	lines *bufio.Scanner
}

func startPerlSMSC(t *testing.T) (perlSMSC, *setup) {
	perl := testenv.Program(t, "perl")
	if exec.Command(perl, "-MNet::SMPP", "-e1").Run() != nil {
		testenv.Program(t, "Net::SMPP (libnet-smpp-perl)") // skips, or fails in CI
	}
	cmd := exec.CommandContext(t.Context(), perl, "testdata/smsc.pl")
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	smsc := perlSMSC{t, bufio.NewScanner(out)}
	smsc.lines.Scan()
	return smsc, newSetup("127.0.0.1:" + smsc.lines.Text())
}

func (p perlSMSC) expect(want map[string]string) {
	p.t.Helper()
	var got map[string]string
	p.lines.Scan()
	must(p.t, json.Unmarshal(p.lines.Bytes(), &got))
	if !maps.Equal(got, want) {
		p.t.Errorf("Net::SMPP read %q, want %q", got, want)
	}
}

func TestAgainstNetSMPP(t *testing.T) {
	type submit struct{ header, text string }
	euros, chinese := strings.Repeat("€", 76), strings.Repeat("好", 66)
	for mode, texts := range map[LongMessages][][]submit{
		UDH: {
			{{"", "@£$_€ & \"ñ\"\n"}},
			{{"0500032c0201", euros}, {"0500032c0202", "€€€€€"}},
			{{"0500032c0201", chinese}, {"0500032c0202", "😀😀😀"}},
		},
		Payload: {{{"", euros + euros}}, {{"", chinese + chinese}}},
	} {
		t.Run(string(mode), func(t *testing.T) {
			smsc, s := startPerlSMSC(t)
			s.SystemType, s.LongMessages, s.IDBase = "bulk", mode, HexThenDecimal
			c := s.open(t)
			smsc.expect(map[string]string{"system_id": "acme", "password": password, "system_type": "bulk", "interface_version": "52"})

			replies := map[sms.Reply]bool{next(t, s.replies): true, next(t, s.replies): true}
			if !replies[sms.Reply{From: person, To: "36180", Text: "STOP @€"}] || !replies[sms.Reply{From: person, To: "36180", Text: "退订"}] {
				t.Errorf("replies %v", replies)
			}

			for _, submits := range texts {
				req := request("")
				req.Validity = 90 * time.Minute
				for _, part := range submits {
					req.Text += part.text
				}
				ids := send(t, c, req, sms.Accepted).IDs
				receipts := map[string]sms.State{}
				for _, part := range submits {
					want := map[string]string{
						"from": "5/0/Acme", "to": "1/1/447700900123", "text": part.text,
						"validity_period": "000000013000000R", "registered_delivery": "1",
					}
					if part.header != "" {
						want["header"] = part.header
					}
					smsc.expect(want)
					receipt := next(t, s.receipts)
					receipts[receipt.ProviderID] = receipt.State
				}
				for i := range submits {
					if receipts[ids[i]] != sms.Delivered {
						t.Errorf("ids %v, receipts %v", ids, receipts)
					}
				}
			}
		})
	}
}
