package sms

import (
	"slices"
	"strings"
)

// This file reads digits exactly as phonenumbers.Parse and GetNumberType do. The
// library's own functions would be most of the cost of an import. A test holds
// the two equal for every region.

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
