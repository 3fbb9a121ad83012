package sms

import (
	"testing"
	"time"
)

func TestParseSpan(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0": 0, "250ms": 250 * time.Millisecond, "30d": 720 * time.Hour, "1.5d": 36 * time.Hour, "1d 12h": 36 * time.Hour,
	} {
		if got, err := ParseSpan(text); got != want || err != nil {
			t.Errorf("%q: %s, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "d", "12", "-1h", "1d-1h", "1h1d", "3days", "999999d"} {
		_, err := ParseSpan(text)
		wantError(t, text, err, "not a span")
	}
}

func TestParseMoment(t *testing.T) {
	now := instant(t, "2027-03-13T12:00:00-05:00").In(newYork.locations()[0]) // the clocks go forward tonight
	for want, texts := range map[string][]string{
		"2027-03-25T14:30:00-04:00": {
			"2027-03-25T18:30:00Z", "2027-03-25 14:30:00", "2027-03-25t14:30", "2027-03-25 18:30 UTC", "2027-03-25 20:30+02",
			"2027-03-26 00:00:00 +0530", "2027/3/25 14:30", "25/03/2027 14:30", "25.03.2027 14:30:00", "3/25/27 2:30\u202fPM",
			"25-Mar-27 14:30", "Thursday, March 25, 2027 2:30 pm", "2027年3月25日14:30",
		},
		"2027-04-04T00:00:00-04:00": {"2027-04-04", "04/04/2027", "4 April 2027"},
		"2027-03-13T15:00:00-05:00": {"15:00", "3pm", " 3:00 PM ", "20:00Z"},
		"2027-03-14T09:00:00-04:00": {"9:00"},
		"2027-03-14T12:00:00-04:00": {"12:00"},
	} {
		for _, text := range texts {
			if got, err := ParseMoment(text, now); !got.Time.Equal(instant(t, want)) || got.Span != 0 || err != nil {
				t.Errorf("%q: %+v, %v; want %s", text, got, err, want)
			}
		}
	}
	if got, err := ParseMoment("12h", now); got != (Moment{now.Add(12 * time.Hour), 12 * time.Hour}) || err != nil {
		t.Errorf("12h: %+v, %v", got, err)
	}
	for text, cause := range map[string]string{
		"03/04/2027": "3 April 2027 or 4 March 2027", "25/03/27 9:00": "ambiguous",
		"2027-03-14 02:30": "clocks go forward", "2:30": "clocks go forward",
		"": "not a time", "soon": `"soon" is not a time`, "2027-02-30": "not a time", "25:00": "not a time", "46023": "not a time",
		"0": "not a time", "-1h": "not a time", "2027-03-25 14:30 EST": "not a time", "2027-03-25 14:30+99": "not a time",
	} {
		_, err := ParseMoment(text, now)
		wantError(t, text, err, cause)
	}
}
