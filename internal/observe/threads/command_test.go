package threads

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// In these tables, a comma separates the arguments.

func TestSecretsAreMasked(t *testing.T) {
	for args, want := range map[string]string{
		"/usr/bin/tool,--password,hunter2,a.txt":     "tool --password *** a.txt",
		"tool,--db-password=hunter 2":                "tool --db-password=***",
		"tool,-token,hunter2":                        "tool -token ***",
		"tool,--api_key=hunter2":                     "tool --api_key=***",
		"env,PGPASSWORD=hunter2,psql":                "env PGPASSWORD=*** psql",
		"java,-Dtrust.secret=hunter2,App":            "java -Dtrust.secret=*** App",
		"mysql,-uroot,-phunter2":                     "mysql -uroot -p***",
		"sshpass,-p,hunter2,ssh":                     "sshpass -p *** ssh",
		"curl,-u,me:hunter2":                         "curl -u ***",
		"curl,-H,Authorization: Bearer hunter2":      "curl -H Authorization: ***",
		"psql,postgres://me:hunter2@db/app":          "psql postgres://***@db/app",
		"curl,http://h/?token=hunter2":               "curl http://h/?token=***",
		`curl,-d,{"password": "hunter 2"}`:           `curl -d {"password": ***}`,
		"sh,-c,tool --secret hunter2 a.txt":          "sh -c tool --secret *** a.txt",
		"sh,-c,mysql -phunter2 app":                  "sh -c mysql -p*** app",
		"tool,ghp_" + strings.Repeat("x", 20):        "tool ***",
		"tool,3f9a1c7e5b2d8f4a6c0e9b1d7f3a5c8e":      "tool ***",
		"worker --token hunter2 (a title of its own": "worker --token *** (a title of its own",
	} {
		if got := describe(strings.Split(args, ",")); got != want {
			t.Errorf("%s: got %q, want %q", args, got, want)
		}
	}
}

func TestOrdinaryArgumentsAreKept(t *testing.T) {
	for _, args := range []string{
		"cc,-O2,-c,src/tokenizer.c", "pigz,-p,8,-c,big.tar", "sort,-k,2,-u,names.txt", "make,-j8,CFLAGS=-O2",
		"python3,-u,train.py", "ld,-o,a_rather_long_name_of_a_program_v2",
	} {
		if got, want := describe(strings.Split(args, ",")), strings.ReplaceAll(args, ",", " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestALongCommandKeepsBothEnds(t *testing.T) {
	got := describe([]string{"cc", strings.Repeat("-Ié ", 100), strings.Repeat("x ", longestMasked), "big.c"})
	if utf8.RuneCountInString(got) != longestShown || !strings.HasPrefix(got, "cc -Ié") || !strings.HasSuffix(got, " big.c") {
		t.Errorf("got %q", got)
	}
}
