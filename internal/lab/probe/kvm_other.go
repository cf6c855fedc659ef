//go:build !(linux && amd64)

package probe

import "github.com/sweetspot/sweetspot/internal/study"

func vmSwitch(Request) (study.Sample, error) {
	return unavailable("the guest needs KVM, on Linux and amd64")
}

func startVM(r Request) (study.Sample, error) { return vmSwitch(r) }
