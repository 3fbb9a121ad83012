package outbox

import (
	"cmp"
	"hash/maphash"
	"maps"
	"slices"

	"smsd/internal/sms"
)

// recentShelves is how many closed shelves a directory holds: whole spans of a search, and about 9 MB.
const recentShelves = 4 + 16 + 64

// directory keeps the entries of recent shelves in memory. Reading a shelf once
// costs less than asking the database about it for every receipt.
type directory map[int64]*listing

// listing is one closed shelf.
type listing struct {
	slots   []slot         // by hash
	present [1 << 13]uint8 // a bit for each hash's low 16, which rules most ids out without a search
}

// slot is an entry, with its provider id hashed.
type slot struct {
	hash uint64
	key  sms.Key
}

var slotSeed = maphash.MakeSeed()

func hashID(providerID string) uint64 { return maphash.String(slotSeed, providerID) }

func (d directory) seek(tx *Tx, ids []string, oldest, newest int64) (found []entry) {
	hashes := mapSlice(ids, hashID)
	for shelf := oldest; shelf <= newest; shelf++ {
		if d[shelf] == nil {
			maps.DeleteFunc(d, func(old int64, _ *listing) bool { return old < tx.openShelf()-recentShelves })
			d[shelf] = tx.listShelf(shelf)
		}
		l := d[shelf]
		for i, hash := range hashes {
			for _, s := range l.find(hash) {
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
			hash := hashID(e.providerID)
			l.slots = append(l.slots, slot{hash, e.key})
			l.present[uint16(hash)/8] |= 1 << (hash % 8)
		})
	l.slots = slices.Clone(l.slots) // without append's spare room
	slices.SortFunc(l.slots, func(a, b slot) int { return cmp.Compare(a.hash, b.hash) })
	return l
}

func (l *listing) find(hash uint64) []slot {
	if l.present[uint16(hash)/8]&(1<<(hash%8)) == 0 {
		return nil
	}
	first, _ := slices.BinarySearchFunc(l.slots, hash, func(s slot, hash uint64) int { return cmp.Compare(s.hash, hash) })
	end := first
	for end < len(l.slots) && l.slots[end].hash == hash {
		end++
	}
	return l.slots[first:end]
}
