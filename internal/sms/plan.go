package sms

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/nyaruka/phonenumbers"
)

// This file reads digits exactly as phonenumbers.Parse and GetNumberType do,
// from that library's metadata. The library's own functions would be most of
// the cost of an import. A test holds the two equal for every region.

// plan is one region's numbering plan.
type plan struct {
	region   Region  // empty for a worldwide service, such as a satellite network
	code     string  // the calling code
	sharing  []*plan // every plan with this code, the main one first
	metadata *phonenumbers.PhoneMetadata
	rules    func() *planRules
	zones    func() Zones
}

// planRules is a plan's patterns, made ready on first use.
type planRules struct {
	general, landline, mobile numberRange
	services                  []*numberRange // premium rate, toll-free and the like
	leading                   *automaton     // tells the region from others with its code; may be nil
	exit, trunk               dialPrefix
}

// numberRange is the national numbers of one type.
type numberRange struct {
	lengths []int32
	automaton
}

// dialPrefix is what callers dial before a number: to leave the country, or inside it.
type dialPrefix struct {
	present automaton // spares most numbers the slower regexp
	regexp  func() *regexp.Regexp
}

// lineType is what a national number reaches.
type lineType int

const (
	unassigned lineType = iota
	landline
	service
	mobile // or a line that cannot be told from one
)

// number is a phone number taken apart.
type number struct {
	plan     *plan // the main plan of its calling code
	national string
}

type planIndex struct {
	byRegion map[Region]*plan
	byCode   [1000]*plan
	regional []*plan
}

var plans = sync.OnceValue(func() *planIndex {
	collection, err := phonenumbers.MetadataCollection()
	if err != nil {
		panic(err) // the data is built in
	}
	index := &planIndex{byRegion: map[Region]*plan{}}
	for _, metadata := range collection.GetMetadata() {
		p := &plan{code: strconv.Itoa(int(metadata.GetCountryCode())), metadata: metadata}
		p.rules, p.zones = sync.OnceValue(p.newRules), sync.OnceValue(p.findZones)
		if id := metadata.GetId(); id == phonenumbers.REGION_CODE_FOR_NON_GEO_ENTITY {
			p.sharing = []*plan{p}
			index.byCode[metadata.GetCountryCode()] = p
		} else {
			p.region = Region(id)
			index.byRegion[p.region] = p
			index.regional = append(index.regional, p)
		}
	}
	for _, p := range index.regional {
		code := int(p.metadata.GetCountryCode())
		for _, id := range phonenumbers.GetRegionCodesForCountryCode(code) {
			p.sharing = append(p.sharing, index.byRegion[Region(id)])
		}
		index.byCode[code] = p.sharing[0]
	}
	return index
})

func (p *plan) newRules() *planRules {
	m := p.metadata
	rules := &planRules{
		general:  newRange(m.GetGeneralDesc()),
		landline: newRange(m.GetFixedLine()),
		mobile:   newRange(m.GetMobile()),
		exit:     newDialPrefix(m.GetInternationalPrefix()),
		trunk:    newDialPrefix(m.GetNationalPrefixForParsing()),
	}
	if m.GetSameMobileAndFixedLinePattern() {
		rules.mobile = newRange(m.GetFixedLine())
	}
	for _, desc := range []*phonenumbers.PhoneNumberDesc{
		m.GetPremiumRate(), m.GetTollFree(), m.GetSharedCost(), m.GetVoip(),
		m.GetPersonalNumber(), m.GetPager(), m.GetUan(), m.GetVoicemail(),
	} {
		if desc.GetNationalNumberPattern() != "" {
			rules.services = append(rules.services, new(newRange(desc)))
		}
	}
	if leading := m.GetLeadingDigits(); leading != "" {
		rules.leading = &automaton{pattern: `(?:` + leading + `)\d*`}
	}
	return rules
}

func newRange(desc *phonenumbers.PhoneNumberDesc) numberRange {
	return numberRange{desc.GetPossibleLength(), automaton{pattern: desc.GetNationalNumberPattern()}}
}

func (r *numberRange) holds(national string) bool {
	return (len(r.lengths) == 0 || slices.Contains(r.lengths, int32(len(national)))) && r.matches(national)
}

func newDialPrefix(pattern string) dialPrefix {
	if pattern == "" {
		return dialPrefix{}
	}
	return dialPrefix{
		present: automaton{pattern: `(?:` + strings.ReplaceAll(pattern, "$", "") + `)\d*`},
		regexp:  sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)`) }),
	}
}

// find gives the bounds of the prefix and its groups, or nil.
func (d *dialPrefix) find(digits string) []int {
	if d.regexp == nil || !d.present.matches(digits) {
		return nil
	}
	return d.regexp().FindStringSubmatchIndex(digits)
}

// readInternational reads digits that start with a calling code.
func readInternational(digits string) (number, bool) {
	code := 0
	for i := 0; i < min(3, len(digits)) && digits[0] != '0'; i++ {
		code = code*10 + int(digits[i]-'0')
		if p := plans().byCode[code]; p != nil {
			return number{p, p.nationalNumber(digits[i+1:])}, true
		}
	}
	return number{}, false
}

// readDialled reads digits as they are dialled in the plan's region.
func (p *plan) readDialled(digits string) (number, bool) {
	if rest, ok := p.cutExit(digits); ok {
		return readInternational(rest)
	}
	main := p.sharing[0]
	if rest, ok := strings.CutPrefix(digits, p.code); ok {
		general := &p.rules().general
		rest = p.withoutTrunk(rest)
		if p.tooLong(digits) || !general.matches(digits) && general.matches(rest) {
			return number{main, main.nationalNumber(rest)}, true
		}
	}
	return number{main, p.nationalNumber(digits)}, true
}

func (p *plan) cutExit(digits string) (string, bool) {
	at := p.rules().exit.find(digits)
	if at == nil || strings.HasPrefix(digits[at[1]:], "0") {
		return digits, false
	}
	return digits[at[1]:], true
}

// nationalNumber drops a trunk prefix, unless too little would be left.
func (p *plan) nationalNumber(digits string) string {
	if rest := p.withoutTrunk(digits); rest != digits && (p.possible(rest) || p.tooLong(rest)) {
		return rest
	}
	return digits
}

func (p *plan) withoutTrunk(digits string) string {
	rules := p.rules()
	at := rules.trunk.find(digits)
	if at == nil {
		return digits
	}
	rest := digits[at[1]:]
	if rewrite := p.metadata.GetNationalPrefixTransformRule(); rewrite != "" && at[len(at)-2] >= 0 {
		rest = string(rules.trunk.regexp().ExpandString(nil, rewrite, digits, at)) + rest
	}
	if rules.general.matches(digits) && !rules.general.matches(rest) {
		return digits
	}
	return rest
}

// possible reports whether a whole national number can have this length.
func (p *plan) possible(national string) bool {
	general, length := p.metadata.GetGeneralDesc(), int32(len(national))
	return slices.Contains(general.GetPossibleLength(), length) &&
		!slices.Contains(general.GetPossibleLengthLocalOnly(), length)
}

func (p *plan) tooLong(national string) bool {
	return len(national) > int(slices.Max(p.metadata.GetGeneralDesc().GetPossibleLength()))
}

func (p *plan) lineType(national string) lineType {
	rules := p.rules()
	switch {
	case !rules.general.holds(national):
		return unassigned
	case slices.ContainsFunc(rules.services, func(r *numberRange) bool { return r.holds(national) }):
		return service
	case rules.mobile.holds(national):
		return mobile
	case rules.landline.holds(national):
		return landline
	}
	return unassigned
}

// locate finds the number's own plan among those that share its calling code.
func (n number) locate() (*plan, lineType) {
	for _, p := range n.plan.sharing {
		if leading := p.rules().leading; leading != nil && len(p.sharing) > 1 {
			if leading.matches(n.national) {
				return p, p.lineType(n.national)
			}
		} else if line := p.lineType(n.national); line != unassigned {
			return p, line
		}
	}
	return n.plan, unassigned
}
