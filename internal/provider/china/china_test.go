package china

import (
	"strings"
	"testing"

	"smsd/internal/sms"
)

func TestSegments(t *testing.T) {
	const mainland, abroad = "+8613900000000", "+14155550100"
	for _, c := range []struct {
		to              sms.Phone
		signature, char string
		length, want    int
	}{
		{mainland, "阿里云", "字", 65, 1},
		{mainland, "阿里云", "字", 66, 2},
		{mainland, "阿里云", "a", 66, 2},
		{mainland, "阿里云", "a", 129, 2},
		{mainland, "阿里云", "a", 130, 3},
		{abroad, "", "a", 160, 1},
		{abroad, "Acme", "a", 152, 1},
		{abroad, "Acme", "a", 153, 2},
		{abroad, "", "字", 71, 2},
	} {
		if got := (Model{}).Segments(c.to, c.signature, strings.Repeat(c.char, c.length)); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
