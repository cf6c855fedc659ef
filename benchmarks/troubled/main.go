// Troubled plays one of the simulation's troubled programs in real time.
//
//	troubled NAME SEED SETTING LOG
//
// LOG lists the settings of the earlier runs, and gains this one.
package main

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/sweetspot/sweetspot/internal/testkit/sim"
)

func main() {
	start := time.Now()
	name, log := os.Args[1], os.Args[4]
	seed, _ := strconv.ParseUint(os.Args[2], 10, 64)
	setting, _ := strconv.Atoi(os.Args[3])
	troubles := sim.Troubles()
	_, program := troubles[slices.IndexFunc(troubles, func(t sim.Trouble) bool { return t.Name == name })].Draw(seed)

	earlier, _ := os.ReadFile(log) // at first there is none
	run := sim.Run{Setting: setting, Previous: -1, Earlier: bytes.Count(earlier, []byte{byte(setting)}), Luck: rand.Float64()}
	if len(earlier) > 0 {
		run.Previous = int(earlier[len(earlier)-1])
	}
	// Appending is quick, where rewriting a file makes some file systems wait for the disk.
	file, err := os.OpenFile(log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err == nil {
		_, err = file.Write([]byte{byte(setting)})
	}
	seconds := program.Time(run) * math.Exp(0.03*rand.NormFloat64())
	if err != nil || seconds == 0 {
		os.Exit(1)
	}
	time.Sleep(time.Duration(seconds*float64(time.Second)) - time.Since(start))
}
