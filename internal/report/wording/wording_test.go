package wording

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// typesWith returns the types in a package that have the named method, as "pkg.Type".
func typesWith(t *testing.T, pkg, method string) []string {
	declaration := regexp.MustCompile(`(?m)^func \((?:\w+ )?(\w+)\) ` + method + `\(\)`)
	var types []string
	for _, m := range declaration.FindAllStringSubmatch(source(t, "../../"+pkg), -1) {
		types = append(types, pkg+"."+m[1])
	}
	if len(types) == 0 {
		t.Fatalf("no type in %s has the method %s", pkg, method)
	}
	return types
}

func source(t *testing.T, dir string) string {
	paths, _ := filepath.Glob(dir + "/*.go")
	var all strings.Builder
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all.Write(text)
	}
	return all.String()
}

// The compiler does not check that a type switch is complete.
func TestEveryWarningRemarkAndCauseHasItsWords(t *testing.T) {
	own := source(t, ".")
	for _, name := range slices.Concat(
		typesWith(t, "study", "Code"), typesWith(t, "result", "Code"),
		typesWith(t, "result", "remark"), typesWith(t, "result", "Cause"),
	) {
		if name != "result.Bottleneck" && !strings.Contains(own, "case "+name+":") {
			t.Errorf("%s has no wording", name)
		}
	}
}
