package observe

import (
	"strings"

	"github.com/sweetspot/sweetspot/internal/study"
)

// A sign is an activity, with the prefixes of the functions that betray it.
type sign struct {
	activity study.Activity
	prefixes []string
}

func signOf(a study.Activity, prefixes string) sign { return sign{a, strings.Fields(prefixes)} }

// The first sign found anywhere on a stack wins, so the collector keeps the
// locks that it takes, and a mutex keeps the wake-ups that it causes.
var cpuSigns = []sign{
	signOf(study.Collect, `runtime.gcBgMark runtime.gcAssist runtime.gcDrain runtime.gcStart runtime.gcMark runtime.gcSweep
		runtime.bgsweep runtime.bgscavenge runtime.sweepone runtime.deductSweepCredit runtime.(*sweepLocked)
		runtime.wbBufFlush
		runtime.gcWriteBarrier gcWriteBarrier runtime._GC runtime.GC`),
	signOf(study.Allocate, `runtime.mallocgc`),
	signOf(study.Lock, `sync.(*Mutex).lockSlow sync.(*Mutex).unlockSlow internal/sync.(*Mutex).lockSlow
		internal/sync.(*Mutex).unlockSlow sync.runtime_SemacquireRWMutex sync.(*RWMutex).rUnlockSlow`),
	signOf(study.Wake, `runtime.wakep runtime.startm runtime.stopm runtime.notewakeup runtime.notesleep runtime.mPark`),
	signOf(study.Channel, `runtime.chansend runtime.chanrecv runtime.selectgo runtime.selectnb runtime.closechan
		runtime.chanparkcommit`),
	signOf(study.Scheduler, `runtime.schedule runtime.findRunnable runtime.park_m runtime.mcall runtime.newproc
		runtime.goexit0
		runtime.goexit1 runtime.gopark runtime.goready runtime.gosched runtime.gogo gogo runtime.execute runtime.semacquire
		runtime.semrelease sync.(*Cond). sync.(*WaitGroup).Wait`),
	signOf(study.Syscall, `syscall. internal/runtime/syscall golang.org/x/sys/ runtime.cgocall`),
	signOf(study.Atomic, `sync/atomic. sync.(*Mutex). sync.(*RWMutex). internal/sync.(*Mutex).`),
	signOf(study.Copy, `runtime.memmove runtime.memclr runtime.memequal memeqbody indexbytebody countbody
		internal/bytealg.`),
}

var waitSigns = []sign{
	signOf(study.Cond, `sync.(*Cond).Wait`),
	signOf(study.Lock, `sync.(*Mutex). sync.(*RWMutex). internal/sync.(*Mutex).`),
	signOf(study.Join, `sync.(*WaitGroup).Wait`),
	signOf(study.Send, `runtime.chansend`),
	signOf(study.Receive, `runtime.chanrecv`),
	signOf(study.Select, `runtime.selectgo`),
}

// classify returns the activity of a stack, or "" if it shows none of the signs.
func classify(stack []frame, signs []sign) study.Activity {
	for _, s := range signs {
		for _, f := range stack {
			for _, prefix := range s.prefixes {
				if strings.HasPrefix(f.function, prefix) {
					return s.activity
				}
			}
		}
	}
	return ""
}
