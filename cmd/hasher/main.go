// Hasher prints or checks SHA-256 digests, as sha256sum does, for whole trees.
package main

import (
	"context"
	"os"
	"runtime/debug"

	"github.com/sweetspot/sweetspot/internal/hash/cli"
)

func main() {
	// Little stays live, so collect seldom, but keep the whole process under 64 MiB.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(48 << 20)
	os.Exit(cli.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
