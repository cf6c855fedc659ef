//go:build !linux

package probe

import (
	"io"
	"os"

	"github.com/sweetspot/sweetspot/internal/study"
)

// Peer is the other process of a probe. Here it is only ever started and ended.
func Peer() error { return nil }

func startAcross(b boundary, args []string, files []*os.File) (*os.Process, error) {
	if b == container {
		_, err := unavailable("namespaces need Linux")
		return nil, err
	}
	return os.StartProcess(args[0], args, &os.ProcAttr{Files: files})
}

// exchange can hold nothing to a CPU here, so only the network hop is measured, between two goroutines.
func exchange(b boundary, _ bool) func(Request) (study.Sample, error) {
	return func(r Request) (study.Sample, error) {
		if b != tcp {
			return unavailable("holding each end to a CPU needs Linux")
		}
		near, far, err := loopback()
		if err != nil {
			return study.Sample{}, err
		}
		defer near.Close()
		defer far.Close()
		go io.Copy(far, far)
		token := []byte{0}
		return repeat(r.Duration, 2, func() error {
			_, err := near.Write(token)
			if err == nil {
				_, err = near.Read(token)
			}
			return err
		})
	}
}

func adviseHugePages([]node) {}
