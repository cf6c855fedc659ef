package measure

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/sweetspot/sweetspot/internal/target/proc"
)

// A tempFolder holds binaries, data and profiles. It is made on first use, since a plain command needs none.
type tempFolder struct {
	dir     string
	remover *exec.Cmd
	input   io.Closer // the remover's input, which must stay open
}

// removerScript removes the folder $0 once its input ends, which kill -9 brings about too.
// A build that is still running may write there for a little longer, so it looks again.
const removerScript = `trap '' HUP INT TERM; read -r _; for _ in 1 2 3; do rm -rf -- "$0"; sleep 1; done`

// path returns the folder's absolute path, so that a run in another folder finds it too.
func (t *tempFolder) path() (string, error) {
	if t.dir != "" {
		return t.dir, nil
	}
	dir, err := os.MkdirTemp("", "sweetspot")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return "", fmt.Errorf("cannot make a temporary folder: %w; point TMPDIR at a writable one", err)
	}
	t.dir = dir
	t.startRemover()
	return dir, nil
}

// startRemover does nothing where there is no POSIX shell.
func (t *tempFolder) startRemover() {
	cmd := exec.Command("/bin/sh", "-c", removerScript, t.dir)
	cmd.SysProcAttr = proc.OwnGroup() // or a signal to our whole group would end it too
	input, err := cmd.StdinPipe()
	if err == nil && cmd.Start() == nil {
		t.remover, t.input = cmd, input
	}
}

func (t *tempFolder) remove() {
	os.RemoveAll(t.dir)
	if t.remover != nil {
		t.remover.Process.Kill()
		t.remover.Wait()
	}
}
