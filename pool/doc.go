// Package pool runs tasks concurrently, and finds the number of workers by itself.
//
// It seeks the smallest limit whose throughput is close to the best. It starts
// with a few workers, measures completions, and keeps trying neighbouring limits
// so that it follows change.
//
// Work that waits gets many workers, work that computes gets about one for each
// core, and a service that slows under load is not pushed far past its capacity.
//
// Use [WithContext] in place of errgroup, [ForEach] for a sequence, and [Map]
// for results in order. In each, the first error cancels the context, no
// further task starts, and that error is returned. A task's panic is raised
// again in the caller, with the worker's stack.
//
// The pool learns from speed alone. Where too much concurrency causes errors,
// costs money or exhausts memory, as with a service that has a quota, set [Max]
// or [Fixed].
package pool
