// Package filelock marks an open file as one process's own. The system lifts
// the mark when the file is closed, however the process ends.
package filelock

import "os"

// Try locks a file without waiting. It reports false only if another holds the
// lock: where the file system has no locks, the work goes on without.
func Try(file *os.File) bool { return !taken(file) }
