package sms

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

func TestSegments(t *testing.T) {
	type segmentCase struct {
		Name, Text string
		Encoding   Encoding
		Segments   int
	}
	for _, c := range append(readCases[segmentCase](t, "segments.json"),
		segmentCase{"empty", "", GSM7, 1},
		segmentCase{"a raw escape", "\x1b", UCS2, 1},
		segmentCase{"a cluster longer than a part", "e" + strings.Repeat("\u0301", 140), UCS2, 3},
	) {
		size := Measure(c.Text)
		encoding, parts := Split(c.Text)
		if size.Encoding != c.Encoding || size.Segments != c.Segments || encoding != c.Encoding || len(parts) != c.Segments {
			t.Errorf("%s: %+v, and %d parts of %s; want %d of %s", c.Name, size, len(parts), encoding, c.Segments, c.Encoding)
		}
		checkParts(t, c.Text)
	}
}

// checkParts requires parts that fit in 140 octets and join up to the text.
func checkParts(t *testing.T, text string) {
	t.Helper()
	encoding, parts := Split(text)
	room := 140 * 8
	if len(parts) > 1 {
		room -= 6 * 8
	}
	for _, part := range parts {
		bits := 16 * len(utf16.Encode([]rune(part)))
		if encoding == GSM7 {
			septets := EncodeGSM7(part)
			bits = 7 * len(septets)
			if got := DecodeGSM7(septets); got != part {
				t.Errorf("%q decodes as %q", part, got)
			}
		}
		if bits > room || utf8.ValidString(text) && !utf8.ValidString(part) {
			t.Errorf("part %q of %d bits", part, bits)
		}
	}
	if strings.Join(parts, "") != text {
		t.Errorf("%q splits into %q", text, parts)
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("a€", uint8(90))
	f.Add("🇫🇷e\u0301\r\n", uint8(30))
	f.Fuzz(func(t *testing.T, piece string, times uint8) { checkParts(t, strings.Repeat(piece, int(times))) })
}

func TestGSM7Codes(t *testing.T) {
	if got, want := EncodeGSM7("@£$_€àAç"), []byte{0, 1, 2, 0x11, 0x1B, 0x65, 0x7F, 0x41, '?'}; !bytes.Equal(got, want) {
		t.Errorf("got % x, want % x", got, want)
	}
	if got := DecodeGSM7([]byte{0x1B, 0x41, 0xE9, 0x1B}); got != "A?" {
		t.Errorf("damaged septets read as %q", got)
	}
}

func TestTheCostOfForeignCharacters(t *testing.T) {
	text := "It’s “ready”" + strings.Repeat("a", 148)
	if got, want := Measure(text), (Size{UCS2, 3, '’'}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if fits, over := SegmentsAsGSM7(text), SegmentsAsGSM7(text[1:]+"€"); fits != 1 || over != 2 {
		t.Errorf("as GSM-7: %d and %d, want 1 and 2", fits, over)
	}
}

func TestSmarten(t *testing.T) {
	pad := strings.Repeat("a", 70)
	if got, want := Smarten("“It’s”\u00a09–5… cafe\u0301\u200b"+pad), `"It's" 9-5... café`+pad; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for _, noSaving := range []string{"It’s short", "It’s prêt" + pad, strings.Repeat("…", 71)} {
		if got := Smarten(noSaving); got != noSaving {
			t.Errorf("%q became %q", noSaving, got)
		}
	}
}
