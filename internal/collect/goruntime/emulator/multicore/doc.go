// Package multicore keeps the books of a machine with many cores, while one real
// core runs its threads in turn.
//
// Each thread has a clock of its own, which advances by the real time for which
// it runs. The thread whose clock is earliest always runs next, and a thread
// stops before each operation on something shared. So the program takes its
// locks, fills its channels and divides its work as it would on the larger
// machine, if each of that machine's cores were as fast as this one.
//
// Package emulator compiles this source into the Go runtime, whose scheduler
// calls it. So it imports nothing and allocates nothing, and takes no lock: the
// runtime has one processor. Times are nanoseconds. A "wall" is a reading of the
// real clock, and every other instant is on the emulated one.
package multicore
