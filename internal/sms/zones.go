package sms

import (
	"slices"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // hosts often lack the old names that the numbering data uses

	"github.com/nyaruka/phonenumbers"
)

// homeZones replaces the numbering data's zones for a calling code, where those
// would make local hours wrong or needlessly short.
var homeZones = map[Region]Zones{
	// The data adds remote territories, or other countries with the same code.
	"AU": "Australia/Adelaide,Australia/Brisbane,Australia/Darwin,Australia/Perth,Australia/Sydney",
	"BR": "America/Manaus,America/Rio_Branco,America/Sao_Paulo",
	"CL": "America/Santiago",
	"EC": "America/Guayaquil",
	"ES": "Europe/Madrid",
	"GB": "Europe/London",
	"KZ": "Asia/Almaty",
	"NZ": "Pacific/Auckland",
	"PT": "Europe/Lisbon",
	"RE": "Indian/Reunion",
	"RU": "Asia/Irkutsk,Asia/Krasnoyarsk,Asia/Omsk,Asia/Vladivostok,Asia/Yakutsk,Asia/Yekaterinburg,Europe/Moscow,Europe/Samara",
	"YT": "Indian/Mayotte",

	// The data names another country's zone, in most cases an hour out for part of the year.
	"DZ": "Africa/Algiers",
	"EH": "Africa/El_Aaiun",
	"IE": "Europe/Dublin",
	"LY": "Africa/Tripoli",
	"MA": "Africa/Casablanca",
	"MX": "America/Cancun,America/Matamoros,America/Mazatlan,America/Mexico_City,America/Tijuana",
	"NI": "America/Managua",
	"SS": "Africa/Juba",
}

// zonesOf lists the time zones that a mobile could be in. Only in North America
// does a mobile's prefix say where its owner lives.
func (p *plan) zonesOf(phone Phone) Zones {
	if p.code == northAmerica {
		return joinZones(prefixZones(string(phone)))
	}
	return p.zones()
}

func (p *plan) findZones() Zones {
	if zones, ok := homeZones[p.region]; ok {
		return zones
	}
	return joinZones(prefixZones(p.code))
}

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
