package sms

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/nyaruka/phonenumbers"
)

// plan is one region's numbering plan, from the phonenumbers library's metadata.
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
