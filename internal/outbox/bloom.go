package outbox

import "hash/maphash"

// bloom is a Bloom filter for one shelf's keys. It lets about one stranger in a thousand through.
type bloom [shelfSize / 4]uint64

// probe is a key's hash, and its bits in a filter: four in each of two words.
type probe struct {
	hash  uint64
	words [2]uint16
	masks [2]uint64
}

var probeSeed = maphash.MakeSeed()

func probeFor[S ~string](key S) probe {
	p := probe{hash: maphash.String(probeSeed, string(key))}
	for i, h := range [2]uint64{p.hash, p.hash * 0x9E3779B97F4A7C15 >> 24} {
		p.words[i] = uint16((h >> 24) % uint64(len(bloom{})))
		p.masks[i] = 1<<(h&63) | 1<<(h>>6&63) | 1<<(h>>12&63) | 1<<(h>>18&63)
	}
	return p
}

func (b *bloom) add(p probe) {
	b[p.words[0]] |= p.masks[0]
	b[p.words[1]] |= p.masks[1]
}

func (b *bloom) mayHold(p *probe) bool {
	return b[p.words[0]]&p.masks[0] == p.masks[0] && b[p.words[1]]&p.masks[1] == p.masks[1]
}
