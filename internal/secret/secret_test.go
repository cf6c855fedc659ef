package secret

import (
	"encoding/base64"
	"io"
	"strings"
	"testing"
)

// In these tables, a bar separates the arguments.

func TestACommandsSecretsAreMasked(t *testing.T) {
	for args, want := range map[string]string{
		"tool|--password|hunter2|a.txt":                 "tool --password *** a.txt",
		"tool|--password|X|X.txt":                       "tool --password *** X.txt",
		"tool|--password=X":                             "tool --password=***",
		"tool|--password=123":                           "tool --password=***",
		"tool|--db-password=hunter 2":                   "tool --db-password=***",
		"tool|--password|it's a;b&c":                    "tool --password ***",
		"tool|-token|swordfish":                         "tool -token ***",
		"tool|--api_key=hunter2|--apiKey=hunter3":       "tool --api_key=*** --apiKey=***",
		"env|PGPASSWORD=two words|psql":                 "env PGPASSWORD=*** psql",
		"sh|-c|PGPASSWORD=hunter2 psql -c 'select 1'":   "sh -c PGPASSWORD=*** psql -c 'select 1'",
		`sh|-c|export DB_PASS="a b"; run`:               `sh -c export DB_PASS="***"; run`,
		"java|-Dtrust.secret=hunter2|App":               "java -Dtrust.secret=*** App",
		"mysql|-uroot|-P3306|-phunter2":                 "mysql -uroot -P3306 -p***",
		"sshpass|-p|hunter2|ssh|-p|2222|box":            "sshpass -p *** ssh -p 2222 box",
		"redis-benchmark|-p|6379|-a|hunter2":            "redis-benchmark -p 6379 -a ***",
		"curl|-su|me:hunter2":                           "curl -su ***",
		"curl|-H|Authorization: Bearer hunter2|h":       "curl -H Authorization: Bearer *** h",
		"curl|-H|Cookie: a=b; c=d|h":                    "curl -H Cookie: *** h",
		"curl|-H|X-Auth-Token: abc|h":                   "curl -H X-Auth-Token: *** h",
		"psql|postgres://me:hunter2@db/app":             "psql postgres://me:***@db/app",
		"psql|postgres://me:a@b/c@db/app":               "psql postgres://me:***@db/app",
		"psql|host=db password=hunter2 user=me":         "psql host=db password=*** user=me",
		"app|me:hunter2@tcp(db:3306)/app":               "app me:***@tcp(db:3306)/app",
		"app|Server=db;Pwd=hunter2;Pooling=1":           "app Server=db;Pwd=***;Pooling=1",
		"git|clone|https://hunter2@host/r":              "git clone https://***@host/r",
		"curl|http://h/?q=1&api_key=X&n=2":              "curl http://h/?q=1&api_key=***&n=2",
		`curl|-d|{"password": "hunter 2"}`:              `curl -d {"password": "***"}`,
		"psql|-c|alter user me password 'hunter2'":      "psql -c alter user me password '***'",
		"tool|ghp_" + strings.Repeat("x", 20):           "tool ***",
		"tool|3f9a1c7e5b2d8f4a6c0e9b1d7f3a5c8e":         "tool ***",
		"curl|https://h/hook/aB3dE5gH7jK9mN1pQ3sT5vW7y": "curl https://h/hook/***",
		"worker --token hunter2 (a title of its own":    "worker --token *** (a title of its own",
	} {
		if got := Command(strings.Split(args, "|")); got != want {
			t.Errorf("%s: got %q, want %q", args, got, want)
		}
	}
}

func TestOrdinaryCommandsStayReadable(t *testing.T) {
	for _, args := range []string{
		"cc|-O2|-c|src/tokenizer.c|secrets.c", "pigz|-p|8|-c|big.tar", "sort|--key=2,2n|-u|names.txt",
		"make|-j8|CFLAGS=-O2", "python3|-u|train.py|--max-tokens=100|--tokens|4096", "ffmpeg|-pass|2|out.mp4",
		"ld|-o|a_rather_long_name_of_a_program_v2", "etl|--sort-key=name|--partition-key|user_id",
		"git|log|3f9a1c7e5b2d8f4a6c0e9b1d7f3a5c8e3f9a1c7e", "cat|cache/3f9a1c7e5b2d8f4a6c0e9b1d7f3a5c8e",
		"docker|run|-u|1000:1000|app:1.2@sha256:3f9a1c7e5b2d8f4a6c0e9b1d7f3a5c8e3f9a1c7e5b2d8f4a6c0e9b1d7f3a5c8e",
		"env|TOKENIZERS_PARALLELISM=false|python3|hf_download_model_weights.py", "psql|--no-password|mydb",
		"server|--key|server.key|--password-file=pw.txt|--auth=none", "curl|http://127.0.0.1:{port}/users/@me",
		"git|clone|ssh://git@host/r", "mysql|-p|app", "app|--key={key}|-p|key=16,32|-p|auth=basic,oauth2",
		"sh|-c|PGPASSWORD=$PW psql --token=$(cat t)", "app|BenchmarkCacheGetManyConcurrent10kNotExpiring",
		"job|123e4567-e89b-12d3-a456-426614174000", "cp|passwords.txt|out", "monkey|--monkey=banana",
	} {
		if got, want := Command(strings.Split(args, "|")), strings.ReplaceAll(args, "|", " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWhatIsLearntIsMaskedInAnySpelling(t *testing.T) {
	m := New([]string{
		"DB_PASSWORD=test", "GITHUB_TOKEN=from/the env", "DATABASE_URL=postgres://u:in-a-url@db/app", "PW_REF=unused",
		"PWD=/home/me", "SSH_AUTH_SOCK=/run/agent", "DESKTOP_SESSION=ubuntu", "HARMLESS=f00dfacef00dface", "X=referred",
	})
	m.LearnLine(`app -url 'http://me:p%40ss@h/' -setup 'login --password=$X'`)
	m.LearnHeader("X-Mine: Bearer first second")
	basic := base64.StdEncoding.EncodeToString([]byte("me:p@ss"))
	for text, want := range map[string]string{
		"test in testdata":                    "*** in testdata",
		"from/the env, from%2Fthe+env":        "***, ***",
		"denied: in-a-url, referred":          "denied: ***, ***",
		"p@ss " + basic:                       "*** ***",
		"Bearer second":                       "Bearer ***",
		"/home/me /run/agent ubuntu":          "/home/me /run/agent ubuntu",
		"f00dfacef00dface password: unlearnt": "*** password: ***",
		"unexpected token: else":              "unexpected token: else",
		"at secrets.go:12 in src/token:3":     "at secrets.go:12 in src/token:3",
	} {
		if got := m.Output(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestProseAndSourceAreNotMaskedByName(t *testing.T) {
	for text, want := range map[string]string{
		"Use auth=basic: 2× faster":  "Use auth=basic: 2× faster",
		`token, key := next(), "id"`: `token, key := next(), "id"`,
		`const password = "hunter2"`: `const password = "***"`,
	} {
		if got := new(Masker).Text(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestApplyMasksACopy(t *testing.T) {
	type Kind string
	type Inner struct {
		Names [1]string
		Log   string `secret:"output"`
	}
	type outer struct {
		Kind   Kind
		Inners []*Inner
		Either any
	}
	var m Masker
	m.add("hunter2")
	original := outer{"hunter2", []*Inner{nil, {[1]string{"a hunter2"}, "token=abc"}}, Inner{Log: "hunter2"}}
	got := Apply(&m, original)
	if got.Kind != "hunter2" || *got.Inners[1] != (Inner{[1]string{"a ***"}, "token=***"}) || got.Either != (Inner{Log: "***"}) {
		t.Errorf("got %+v with %+v", got, got.Inners[1])
	}
	if original.Inners[1].Names[0] != "a hunter2" {
		t.Error("the original was written to")
	}
}

func TestAWriterMasksASecretThatComesInPieces(t *testing.T) {
	var m Masker
	m.add("hunter2")
	var out strings.Builder
	w := NewWriter(&m, &out)
	for _, piece := range []string{"a hun", "ter2\nb hunt", "er2"} {
		io.WriteString(w, piece)
	}
	if w.Flush(); out.String() != "a ***\nb ***" {
		t.Errorf("got %q", &out)
	}
}
