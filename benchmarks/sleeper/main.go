// Sleeper sleeps for the one of a list of times that its first argument picks,
// with 3% noise and a slow drift that follows the wall clock.
package main

import (
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"time"
)

func main() {
	pick, err := strconv.Atoi(os.Args[1])
	if err != nil {
		panic(err)
	}
	seconds, err := strconv.ParseFloat(os.Args[2+pick], 64)
	if err != nil {
		panic(err)
	}
	now := float64(time.Now().UnixMilli()) / 1000
	seconds *= math.Exp(0.03*rand.NormFloat64()) * (1 + 0.1*math.Sin(2*math.Pi*now/20))
	time.Sleep(time.Duration(seconds * float64(time.Second)))
}
