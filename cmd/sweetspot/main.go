// Sweetspot measures how much concurrency some code should have, and says what stops it from going faster.
package main

import (
	"context"
	"os"

	"github.com/sweetspot/sweetspot/internal/cli"
)

func main() { os.Exit(cli.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
