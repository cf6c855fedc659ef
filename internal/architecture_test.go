// Package internal holds only the test of how its packages may depend on each other.
package internal

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const root = "github.com/sweetspot/sweetspot/internal/"

// Every package may use these, which import nothing but each other.
var base = []string{"english", "interrupt", "quantity", "secret", "textfile", "version"}

// mayImport lists what each stage may use of the others. A name covers the
// packages below it, unless it ends in a dot.
var mayImport = map[string][]string{
	"study":   {},
	"result":  {"study"},
	"explain": {"study", "result", "judge/stats"},
	"judge":   {"study", "result", "explain"},
	"observe": {"study"},
	"target":  {"study", "observe", "ingest/benchtext"},
	"measure": {"study", "target.", "target/proc", "observe.", "observe/emulator", "judge.", "judge/stats", "judge/surface", "explain", "result"},
	"ingest":  {"study", "result", "measure/journal", "report/document"},
	"report":  {"study", "result", "explain"},
	"lab":     {"study", "result", "judge", "target", "observe", "hash/tree", "testkit/service"},
	"testkit": {"study", "result", "judge", "measure/sweep", "target."},
	"hash":    {},
	"release": {"hash"},
	"cli": {
		"study", "result", "judge.", "report", "ingest", "lab.", "observe/machine",
		"measure.", "measure/sweep", "target.", "target/command", "target/gobench",
		"target/load", "target/server", "target/traffic",
	},
}

// pure packages touch no clock, file or process.
var pure = []string{
	"english", "quantity", "study", "result", "judge", "explain",
	"measure/sweep", "report/document", "report/wording", "report/chart",
}

var (
	impurePackages = []string{"os", "io/fs", "io/ioutil", "net", "syscall", "runtime", "log", "crypto/rand", "golang.org/x/sys"}
	impureCalls    = []string{
		"time.Now", "time.Since", "time.Until", "time.Sleep", "time.After", "time.AfterFunc", "time.Tick",
		"time.NewTimer", "time.NewTicker", "fmt.Print", "fmt.Printf", "fmt.Println",
	}
)

func covers(names []string, pkg string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return name == pkg || name == pkg+"." || strings.HasPrefix(pkg, name+"/")
	})
}

// eachFile calls f for the source files of every platform, without the tests.
func eachFile(t *testing.T, f func(name, pkg string, file *ast.File, imports []string)) {
	files := 0
	err := filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			return err
		}
		var imports []string
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			imports = append(imports, imported)
		}
		f(name, path.Dir(filepath.ToSlash(name)), file, imports)
		files++
		return nil
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d files: %v", files, err)
	}
}

func TestImportsRunOneWay(t *testing.T) {
	eachFile(t, func(name, pkg string, _ *ast.File, imports []string) {
		stage, _, _ := strings.Cut(pkg, "/")
		allowed := slices.Concat(base, mayImport[stage], []string{stage})
		for _, imported := range imports {
			if ours, ok := strings.CutPrefix(imported, root); ok && !covers(allowed, ours) {
				t.Errorf("%s imports %s", name, ours)
			}
			if pkg == "cli" && imported == "os/exec" {
				t.Errorf("%s starts processes", name)
			}
		}
	})
}

func TestPurePackagesTouchNoClockFileOrProcess(t *testing.T) {
	eachFile(t, func(name, pkg string, file *ast.File, imports []string) {
		if !covers(pure, pkg) {
			return
		}
		for _, imported := range imports {
			// Package target is where the sweep's interface is declared.
			ours, isOurs := strings.CutPrefix(imported, root)
			if covers(impurePackages, imported) || isOurs && !covers(pure, ours) && ours != "target" {
				t.Errorf("%s imports %s", name, imported)
			}
		}
		for node := range ast.Preorder(file) {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				from, isName := selector.X.(*ast.Ident)
				if isName && slices.Contains(impureCalls, from.Name+"."+selector.Sel.Name) {
					t.Errorf("%s uses %s.%s", name, from.Name, selector.Sel.Name)
				}
			}
		}
	})
}
