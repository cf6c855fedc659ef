// Package planted holds benchmarks whose answer is known. A comment above each
// gives its cause, and one marks each line that may be blamed.
package planted
