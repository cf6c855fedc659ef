// Package twins holds programs whose speedup on many cores is known by construction.
//
// All their work goes through one function, which can sleep in place of
// computing. Sleeps need no core, so with TWINS_SLEEP set and GOMAXPROCS at 16, a
// program takes the time that it would on 16 cores. With TWINS_FIX set to the cause of one
// of its limits, it is its own twin without that limit.
//
// A comment above each benchmark lists its limits by their causes, and one at the
// end of a line says which limit that line may be blamed for.
package twins
