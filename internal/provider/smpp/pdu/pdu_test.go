package pdu

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

func fromHex(t testing.TB, text string) []byte {
	t.Helper()
	octets, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return octets
}

func TestReaderJoinsPiecesOfAStream(t *testing.T) {
	want := []PDU{
		{Command: EnquireLink, Sequence: 1, Body: []byte{}},
		{Command: SubmitSM.Response(), Status: Throttled, Sequence: 2, Body: []byte("7\x00")},
	}
	reader := NewReader(iotest.OneByteReader(bytes.NewReader(want[1].Append(want[0].Append(nil)))))
	for _, p := range want {
		if got, err := reader.Read(); err != nil || !reflect.DeepEqual(got, p) {
			t.Fatalf("read %+v, %v; want %+v", got, err, p)
		}
	}
	if _, err := reader.Read(); !errors.Is(err, io.EOF) {
		t.Errorf("at the end: %v", err)
	}
}

func TestReaderRefusesImpossibleLengths(t *testing.T) {
	for _, stream := range []string{"HTTP/1.1 400 Bad Request\r\n", "\x00\x00\x00\x0f" + strings.Repeat("\x00", 12)} {
		if _, err := NewReader(strings.NewReader(stream)).Read(); !errors.Is(err, ErrMalformed) {
			t.Errorf("%q: %v", stream, err)
		}
	}
}

func TestTextOnTheWire(t *testing.T) {
	part := Part{Reference: 0x1CC, Total: 2, Index: 1}
	for _, c := range []struct {
		text   string
		coding Coding
		part   Part
		packed bool
		want   string
	}{
		{"@£$_€", GSM7, Part{}, false, "00 01 02 11 1b65"},
		{"hi", GSM7, part, false, "050003cc0201 6869"},
		{"hellohello", GSM7, Part{}, true, "e8329bfd4697d9ec37"},
		{"1234567", GSM7, Part{}, true, "31d98c56b3dd1a"}, // padded with CR
		{"Hello world", GSM7, part, true, "050003cc0201 906536fb0dbabfe56c32"},
		{"好😀", UCS2, Part{}, true, "597d d83dde00"},
	} {
		var m Message
		m.SetText(c.text, c.coding, c.part, c.packed)
		if !bytes.Equal(m.Data, fromHex(t, c.want)) {
			t.Errorf("%q is %x, want %s", c.text, m.Data, c.want)
		}
	}
}

func TestMessageSurvivesTheWire(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		coding, alphabet := GSM7, "a@€_{ñ 9"
		if rapid.Bool().Draw(t, "ucs2") {
			coding, alphabet = UCS2, "a@好😀\x00"
		}
		text := rapid.StringOfN(rapid.RuneFrom([]rune(alphabet)), 0, 300, -1).Draw(t, "text")
		part := rapid.SampledFrom([]Part{{}, {7, 3, 2}}).Draw(t, "part")
		packed := rapid.Bool().Draw(t, "packed")
		sent := Message{Source: NewAddress("Acme"), Destination: NewAddress("+447700900123"), WantsReceipt: true}
		sent.SetText(text, coding, part, packed)

		got, err := ParseMessage(PDU{Command: SubmitSM, Body: sent.Append(nil)})
		gotPart, octets, contentErr := got.Content(packed)
		if err != nil || contentErr != nil || gotPart != part || got.Coding.Decode(octets) != text ||
			got.Source != sent.Source || got.Destination != sent.Destination || !got.WantsReceipt {
			t.Fatalf("got %+v, text %q, errors %v and %v", got, got.Coding.Decode(octets), err, contentErr)
		}
	})
}

func TestPartsAreReadInEveryForm(t *testing.T) {
	wide := Message{Class: HasHeader, Data: fromHex(t, "09 240101 080412340302 6869")}
	sar := append((&Message{Data: []byte("hi")}).Append(nil), fromHex(t, "020c00021234 020e000103 020f000102 14000001ff")...)
	for _, body := range [][]byte{wide.Append(nil), sar} {
		m, err := ParseMessage(PDU{Command: DeliverSM, Body: body})
		part, octets, _ := m.Content(false)
		if err != nil || part != (Part{0x1234, 3, 2}) || string(octets) != "hi" {
			t.Errorf("%x: %+v, %q, %v", body, part, octets, err)
		}
	}
}

func TestTruncatedMessagesAreRefused(t *testing.T) {
	body := (&Message{Source: NewAddress("Acme"), Data: []byte("hello")}).Append(nil)
	for end := range body {
		if _, err := ParseMessage(PDU{Command: DeliverSM, Body: body[:end]}); !errors.Is(err, ErrMalformed) {
			t.Errorf("%d of %d octets: %v", end, len(body), err)
		}
	}
}

func TestNewAddress(t *testing.T) {
	for text, want := range map[string]Address{
		"":              {},
		"+447700900123": {1, 1, "447700900123"},
		"447700900123":  {1, 1, "447700900123"},
		"07700900123":   {0, 1, "07700900123"},
		"36180":         {3, 0, "36180"},
		"Acme 24":       {5, 0, "Acme 24"},
	} {
		if got := NewAddress(text); got != want {
			t.Errorf("%q is %#v, want %#v", text, got, want)
		}
	}
}

// FuzzDecode checks that no stream panics, and that what is understood is written back the same.
func FuzzDecode(f *testing.F) {
	long := Message{Source: NewAddress("+447700900123"), InPayload: true}
	long.SetText("好😀", UCS2, Part{1, 2, 1}, false)
	receipt := Message{Class: ClassReceipt, Data: []byte("id:1 stat:DELIVRD"), ReceiptedID: "1", State: Delivered}
	for _, command := range []Command{DeliverSM, DataSM} {
		f.Add(PDU{Command: command, Body: receipt.Append(nil)}.Append(PDU{Command: command, Body: long.Append(nil)}.Append(nil)))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		reader := NewReader(bytes.NewReader(stream))
		for p, err := reader.Read(); err == nil; p, err = reader.Read() {
			var framed bool
			if stream, framed = bytes.CutPrefix(stream, p.Append(nil)); !framed {
				t.Fatalf("%+v is not what the stream held", p)
			}
			m, err := ParseMessage(p)
			if err != nil {
				continue
			}
			for _, packed := range []bool{false, true} {
				_, octets, _ := m.Content(packed)
				if text := m.Coding.Decode(octets); strings.ToValidUTF8(text, "") != text {
					t.Fatalf("%q is not UTF-8", text)
				}
			}
			again, err := ParseMessage(PDU{Command: DeliverSM, Body: m.Append(nil)})
			if err != nil || !bytes.Equal(again.Append(nil), m.Append(nil)) {
				t.Fatalf("%+v came back as %+v, %v", m, again, err)
			}
		}
	})
}
