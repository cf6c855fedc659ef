// Package evidence is the one vocabulary in which untimed runs are described,
// whatever the language of the program and whatever saw it.
//
// A collector converts what it saw to these types. Packages diagnose and forecast
// read only these, and the journal saves them: fields may be added, and are never changed.
//
//   - A Frame is a place in a program.
//   - A Stall is core time that was lost on this machine.
//   - A Resource is what only some cores can use at a time, and so limits a larger machine.
//   - A Profile has the stalls at one setting, and Scaling the resources and the speedups that they allow.
//
// Times are seconds. The package imports nothing of ours.
package evidence
