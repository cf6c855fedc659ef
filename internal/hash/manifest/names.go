package manifest

import (
	"hash/maphash"
	"slices"
)

// A nameSet keeps names as 64-bit hashes under a random seed, so that a million
// take 8 MB. Among that many, another name is taken for one of them once in 10¹³.
type nameSet []uint64

var nameSeed = maphash.MakeSeed()

func (s *nameSet) add(name string) { *s = append(*s, maphash.String(nameSeed, name)) }

// sort must come between the last add and the first has.
func (s nameSet) sort() { slices.Sort(s) }

func (s nameSet) has(name string) bool {
	_, found := slices.BinarySearch(s, maphash.String(nameSeed, name))
	return found
}
