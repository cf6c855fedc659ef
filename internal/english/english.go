// Package english holds the small rules of the language that messages share:
// plurals, lists, and which word a misspelt one was meant to be.
package english

import (
	"fmt"
	"strings"
)

// Plural formats a count with its noun: "1 round", "3 rounds".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Times says how often: "once", "twice", "3 times".
func Times(n int) string {
	switch n {
	case 1:
		return "once"
	case 2:
		return "twice"
	}
	return fmt.Sprintf("%d times", n)
}

// List joins items as a sentence does: "a, b and c". Past six it counts the rest.
func List(items []string) string {
	const most = 6
	switch n := len(items); {
	case n > most:
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most-1], ", "), n-most+1)
	case n > 1:
		return strings.Join(items[:n-1], ", ") + " and " + items[n-1]
	}
	return strings.Join(items, "")
}

// Resembles reports whether word is name, but for letter case and slips of the
// finger. It allows one slip from four letters, and two from eight.
func Resembles(word, name string) bool {
	a, b := strings.ToLower(word), strings.ToLower(name)
	return distance(a, b) <= min(len(a), len(b), 8)/4
}

// distance counts the insertions, deletions, changes and swaps that turn a into b.
func distance(a, b string) int {
	// d[i][j] is the distance between a[:i] and b[:j].
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			change := 1
			if a[i-1] == b[j-1] {
				change = 0
			}
			d[i][j] = min(d[i-1][j]+1, d[i][j-1]+1, d[i-1][j-1]+change)
			swapped := i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]
			if swapped {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}
