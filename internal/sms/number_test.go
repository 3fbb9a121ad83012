package sms

import (
	"flag"
	"math/rand/v2"
	"regexp/syntax"
	"strings"
	"testing"

	"github.com/nyaruka/phonenumbers"
)

var numbersPerPlan = flag.Int("numbers", 200, "numbers of each plan to compare with the phonenumbers library")

// digitSource makes random digits, some to fit the metadata's patterns.
type digitSource struct {
	*rand.Rand
	trees map[string]*syntax.Regexp
}

func newDigitSource() digitSource {
	return digitSource{rand.New(rand.NewPCG(1, 2)), map[string]*syntax.Regexp{}}
}

func (s digitSource) matching(pattern string) string {
	if s.trees[pattern] == nil {
		tree, err := syntax.Parse(pattern, syntax.Perl)
		if err != nil {
			panic(err)
		}
		s.trees[pattern] = tree.Simplify()
	}
	return s.walk(s.trees[pattern])
}

func (s digitSource) walk(node *syntax.Regexp) string {
	switch node.Op {
	case syntax.OpLiteral:
		return strings.ReplaceAll(string(node.Rune), "~", "") // a wait for the dial tone
	case syntax.OpCharClass:
		span := node.Rune[2*s.IntN(len(node.Rune)/2):]
		return string(span[0] + s.Int32N(span[1]-span[0]+1))
	case syntax.OpAlternate:
		return s.walk(node.Sub[s.IntN(len(node.Sub))])
	default:
		if node.Op == syntax.OpQuest && s.IntN(2) == 0 {
			return ""
		}
		var digits strings.Builder
		for _, sub := range node.Sub {
			digits.WriteString(s.walk(sub))
		}
		return digits.String()
	}
}

// national makes a number of any type, and often damages it.
func (s digitSource) national(m *phonenumbers.PhoneMetadata) string {
	types := []*phonenumbers.PhoneNumberDesc{
		m.GetMobile(), m.GetMobile(), m.GetMobile(), m.GetFixedLine(), m.GetFixedLine(), m.GetGeneralDesc(),
		m.GetPremiumRate(), m.GetTollFree(), m.GetSharedCost(), m.GetVoip(), m.GetPersonalNumber(), m.GetPager(), m.GetUan(), m.GetVoicemail(),
	}
	digits := ""
	for !allDigits(digits) {
		digits = s.matching(types[s.IntN(len(types))].GetNationalNumberPattern())
	}
	switch at := s.IntN(len(digits)); s.IntN(10) {
	case 0:
		return digits[:at] + s.matching(`\d{1,2}`) + digits[at:]
	case 1:
		return digits[:at] + s.matching(`\d?`) + digits[at+1:]
	case 2:
		return digits[at:]
	}
	return digits
}

// dialled makes a number of plan p in one of the ways it is dialled from home.
func (s digitSource) dialled(p, home *plan) string {
	digits := s.national(p.metadata)
	if s.IntN(3) == 0 {
		digits = s.matching(p.metadata.GetNationalPrefixForParsing()) + digits
	}
	exit := s.matching(home.metadata.GetInternationalPrefix())
	return []string{"", "", "", "+" + p.code, "+" + p.code, p.code, exit + p.code, "+" + exit + p.code}[s.IntN(8)] + digits
}

func everyPlan() []*plan {
	var all []*plan
	for _, main := range plans().byCode {
		if main != nil {
			all = append(all, main.sharing...)
		}
	}
	return all
}

type reading struct {
	phone  Phone
	region Region
	line   lineType
}

func libraryReading(dial string, home Region) reading {
	parsed, err := phonenumbers.Parse(dial, string(home))
	if err != nil || !phonenumbers.IsValidNumber(parsed) {
		return reading{}
	}
	region := strings.TrimPrefix(phonenumbers.GetRegionCodeForNumber(parsed), phonenumbers.REGION_CODE_FOR_NON_GEO_ENTITY)
	got := reading{Phone(phonenumbers.Format(parsed, phonenumbers.E164)), Region(region), service}
	switch phonenumbers.GetNumberType(parsed) {
	case phonenumbers.MOBILE, phonenumbers.FIXED_LINE_OR_MOBILE:
		got.line = mobile
	case phonenumbers.FIXED_LINE:
		got.line = landline
	default:
	}
	return got
}

func ourReading(dial string, home *plan) reading {
	if n, ok := readNumber(dial, home); ok {
		if own, line := n.locate(); line != unassigned {
			return reading{n.phone(dial), own.region, line}
		}
	}
	return reading{}
}

func TestNumbersReadAsTheLibraryReadsThem(t *testing.T) {
	t.Parallel()
	source, regional := newDigitSource(), plans().regional
	if got, want := len(regional), len(phonenumbers.GetSupportedRegions()); got != want {
		t.Fatalf("%d regions, want %d", got, want)
	}
	lines := map[lineType]int{}
	for _, p := range everyPlan() {
		for range *numbersPerPlan {
			home := p
			if p.region == "" || source.IntN(5) == 0 {
				home = regional[source.IntN(len(regional))]
			}
			dial := source.dialled(p, home)
			got, want := ourReading(dial, home), libraryReading(dial, home.region)
			if got != want {
				t.Fatalf("%s in %s is %+v; the library says %+v", dial, home.region, got, want)
			}
			lines[got.line]++
			if got.line != mobile {
				continue
			}
			// Opt-outs and stored numbers rely on one spelling.
			again, err := ParsePhone(string(got.phone), "")
			reported, reportedErr := InternationalPhone(got.phone.Digits())
			if again != got.phone || reported != got.phone {
				t.Errorf("%s in %s is %s, then %s (%v), and as reported %s (%v)", dial, home.region, got.phone, again, err, reported, reportedErr)
			}
		}
	}
	for line := range mobile + 1 {
		if lines[line] < *numbersPerPlan*10 {
			t.Errorf("only %d numbers of type %d were compared", lines[line], line)
		}
	}
}
