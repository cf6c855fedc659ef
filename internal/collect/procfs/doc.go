// Package threads watches a tree of processes through /proc, with no privilege,
// tracer or change to the program, and says what kept cores idle.
//
// A Watcher looks at every thread a few hundred times a second, and makes a
// Recording. Summarise is a pure function of that. It assumes that the snapshots are
// a fair sample of the run, and that the kernel shares the cores evenly among the
// threads that can run: a run with more threads than cores then passes through
// the states that it would on a larger machine, only more slowly.
package procfs
