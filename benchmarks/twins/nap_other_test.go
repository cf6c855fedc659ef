//go:build !linux

package twins

import "time"

func nap(microseconds int) { time.Sleep(time.Duration(microseconds*slept) * time.Microsecond) }
