package sms

import (
	"unicode/utf16"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

// Encoding is the alphabet that a text travels in.
type Encoding string

// The encodings.
const (
	GSM7 Encoding = "gsm7"
	UCS2 Encoding = "ucs2"
)

// What a segment holds, alone and as a part with its header.
const (
	gsmAlone, gsmPart = 160, 153     // septets
	ucsAlone, ucsPart = 70, 67       // UTF-16 units
	maxSegmentBytes   = 2 * gsmAlone // of UTF-8
)

// Size is what a text takes to send.
type Size struct {
	Encoding Encoding
	Segments int
	Culprit  rune // the first character that forced UCS-2
}

// Measure counts the parts that Split would give.
func Measure(text string) Size {
	var size Size
	size.Encoding, size.Culprit = eachPart(text, func(string) { size.Segments++ })
	return size
}

// Split cuts a text into the parts that are sent. It keeps escape pairs,
// surrogate pairs and grapheme clusters whole.
func Split(text string) (Encoding, []string) {
	var parts []string
	encoding, _ := eachPart(text, func(part string) { parts = append(parts, part) })
	return encoding, parts
}

// SegmentsAsGSM7 is what the text would take if each foreign character were one septet.
func SegmentsAsGSM7(text string) int {
	septets, segments := 0, 0
	for _, r := range text {
		septets += gsmWidth(r)
	}
	eachGSMPart(text, septets, func(string) { segments++ })
	return segments
}

func eachPart(text string, yield func(part string)) (_ Encoding, culprit rune) {
	septets := 0
	for _, r := range text {
		width := gsmCharOf(r).septets
		if width == 0 {
			eachUCSPart(text, yield)
			return UCS2, r
		}
		septets += int(width)
	}
	eachGSMPart(text, septets, yield)
	return GSM7, 0
}

func eachGSMPart(text string, septets int, yield func(part string)) {
	cut := cutter{text: text, capacity: gsmPart}
	if septets > gsmAlone {
		for i, r := range text {
			cut.place(i, gsmWidth(r), yield)
		}
	}
	yield(text[cut.start:])
}

func eachUCSPart(text string, yield func(part string)) {
	cut := cutter{text: text, capacity: ucsPart}
	if ucsWidth(text) > ucsAlone {
		for clusters := graphemes.FromString(text); clusters.Next(); {
			cluster := clusters.Value()
			if width := ucsWidth(cluster); width <= ucsPart && cluster != "\r\n" {
				cut.place(clusters.Start(), width, yield)
				continue
			}
			for i, r := range cluster {
				cut.place(clusters.Start()+i, utf16.RuneLen(r), yield)
			}
		}
	}
	yield(text[cut.start:])
}

func gsmWidth(r rune) int { return max(1, int(gsmCharOf(r).septets)) }

func ucsWidth(text string) (units int) {
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

// cutter fills parts with pieces that may not be cut.
type cutter struct {
	text                  string
	capacity, start, used int
}

// place adds the piece at a byte offset, first ending the part if it is too full.
func (c *cutter) place(offset, width int, yield func(part string)) {
	if c.used+width > c.capacity {
		yield(c.text[c.start:offset])
		c.start, c.used = offset, 0
	}
	c.used += width
}
