package outbox

import "hash/maphash"

// sieve is a Bloom filter for one shelf's keys. It lets about one stranger in a thousand through.
type sieve [shelfSize / 4]uint64

// grain is a key's hash, and its bits in a sieve: four in each of two words.
type grain struct {
	hash  uint64
	words [2]uint16
	masks [2]uint64
}

var grainSeed = maphash.MakeSeed()

func grainOf[S ~string](key S) grain {
	g := grain{hash: maphash.String(grainSeed, string(key))}
	for i, h := range [2]uint64{g.hash, g.hash * 0x9E3779B97F4A7C15 >> 24} {
		g.words[i] = uint16((h >> 24) % uint64(len(sieve{})))
		g.masks[i] = 1<<(h&63) | 1<<(h>>6&63) | 1<<(h>>12&63) | 1<<(h>>18&63)
	}
	return g
}

func (s *sieve) add(g grain) {
	s[g.words[0]] |= g.masks[0]
	s[g.words[1]] |= g.masks[1]
}

func (s *sieve) mayHold(g *grain) bool {
	return s[g.words[0]]&g.masks[0] == g.masks[0] && s[g.words[1]]&g.masks[1] == g.masks[1]
}
