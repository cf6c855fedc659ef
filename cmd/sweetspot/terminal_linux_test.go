package main

import (
	"bytes"
	"context"
	"io"
	"os/exec"
	"testing"
	"time"

	"github.com/creack/pty"
)

func TestARunThatTouchesTheTerminalFailsAndSaysWhy(t *testing.T) {
	for _, args := range [][]string{
		{"--", "sh", "-c", "stty -echo </dev/tty"},
		{"--", "sh", "-c", "timeout 600 head -n 1 /dev/tty; true"}, // which stops in a group of its own
		{"-prepare", "read password </dev/tty", "--", "true"},
		{"-setup", "read password </dev/tty", "--", "true"},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		defer cancel()
		cmd := exec.CommandContext(ctx, "sweetspot", append([]string{"run", "-p", "N=1", "-rounds", "1"}, args...)...)
		cmd.Env = append(cmd.Environ(), "XDG_STATE_HOME="+t.TempDir(), "NO_COLOR=1")
		terminal, err := pty.Start(cmd)
		if err != nil {
			t.Skipf("there is no terminal to be had: %v", err)
		}
		defer terminal.Close()
		screen, _ := io.ReadAll(terminal) // which ends with an error, once the other side is closed
		cmd.Wait()
		if cmd.ProcessState.ExitCode() != 1 || !bytes.Contains(screen, []byte("it tried to read or set up the terminal")) {
			t.Errorf("%q: %v, with\n%s", args, cmd.ProcessState, screen)
		}
	}
}
