package sms

import (
	"slices"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // hosts often lack the old names that the numbering data uses

	"github.com/nyaruka/phonenumbers"
)

// zonesOf lists the time zones that a mobile could be in. Only in North America
// does a mobile's prefix say where its owner lives.
func (p *plan) zonesOf(phone Phone) Zones {
	if p.code == northAmerica {
		return joinZones(prefixZones(string(phone)))
	}
	return p.zones()
}

func (p *plan) findZones() Zones { return joinZones(prefixZones(p.code)) }

func prefixZones(prefix string) []string {
	names, err := phonenumbers.GetTimezonesForPrefix(prefix)
	if err != nil || slices.Contains(names, phonenumbers.UNKNOWN_TIMEZONE) {
		return nil
	}
	return names
}

func joinZones(names []string) Zones {
	if !slices.IsSorted(names) {
		names = slices.Sorted(slices.Values(names))
	}
	return Zones(strings.Join(names, ","))
}

// locations is nil when any zone is unknown, or there is none.
func (z Zones) locations() []*time.Location {
	var all []*time.Location
	for name := range strings.SplitSeq(string(z), ",") {
		location := loadZone(name)
		if location == nil {
			return nil
		}
		all = append(all, location)
	}
	return all
}

var (
	loadedZones sync.Map // of *time.Location by name
	// zoneName keeps out the other files of a host's zone directory.
	zoneName = lazyRegexp(`^[A-Z][\w+-]{1,30}(/[A-Z][\w+-]{0,30}){0,2}$`)
)

// loadZone is nil for anything but an IANA name.
func loadZone(name string) *time.Location {
	cached, _ := loadedZones.Load(name)
	if location, ok := cached.(*time.Location); ok {
		return location
	}
	if name == "Local" || !zoneName().MatchString(name) {
		return nil
	}
	name = strings.Clone(name) // it may be a slice of a large buffer
	location, err := time.LoadLocation(name)
	if err != nil {
		return nil
	}
	loadedZones.Store(name, location)
	return location
}
