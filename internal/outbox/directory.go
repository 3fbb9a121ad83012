package outbox

import (
	"cmp"
	"maps"
	"slices"

	"smsd/internal/sms"
)

// recentShelves is how many closed shelves a directory holds: whole spans of a search, and about 4 MB.
const recentShelves = 3 + 9 + 27

// directory keeps the entries of recent shelves in memory. Reading a shelf once
// costs less than asking the database about it for every receipt.
type directory map[int64]*listing

// listing is one closed shelf.
type listing struct {
	bloom        // rules most ids out without a search
	slots []slot // by hash
}

// slot is an entry, with its provider id hashed.
type slot struct {
	hash uint64
	key  sms.Key
}

func (d directory) seek(tx *Tx, ids []string, oldest, newest int64) (found []entry) {
	probes := mapSlice(ids, probeFor)
	for shelf := oldest; shelf <= newest; shelf++ {
		if d[shelf] == nil {
			maps.DeleteFunc(d, func(old int64, _ *listing) bool { return old < tx.openShelf()-recentShelves })
			listed := tx.listShelf(shelf)
			if tx.err != nil {
				return nil
			}
			d[shelf] = listed
		}
		l := d[shelf]
		for i := range probes {
			for _, s := range l.find(&probes[i]) {
				found = append(found, entry{ids[i], s.key})
			}
		}
	}
	return found
}

func (q *session) listShelf(shelf int64) *listing {
	l := &listing{}
	var e entry
	q.rows(`SELECT provider_id, id, nonce FROM sms_log FORCE INDEX (sms_log_provider_id) WHERE shelf = ? AND provider_id > ''
		UNION ALL SELECT provider_id, id, nonce FROM sms_part WHERE shelf = ?`, shelf, shelf).
		each(entryFields(&e), func() {
			p := probeFor(e.providerID)
			l.add(p)
			l.slots = append(l.slots, slot{p.hash, e.key})
		})
	l.slots = slices.Clone(l.slots) // without append's spare room
	slices.SortFunc(l.slots, func(a, b slot) int { return cmp.Compare(a.hash, b.hash) })
	return l
}

func (l *listing) find(p *probe) []slot {
	if !l.mayHold(p) {
		return nil
	}
	first, _ := slices.BinarySearchFunc(l.slots, p.hash, func(s slot, hash uint64) int { return cmp.Compare(s.hash, hash) })
	end := first
	for end < len(l.slots) && l.slots[end].hash == p.hash {
		end++
	}
	return l.slots[first:end]
}
