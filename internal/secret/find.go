package secret

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

// This file finds secrets in text.

// A span is the secret text[from:to]. What showed it to be one is text[context:from].
type span struct {
	context, from, to int
	login             string // the NAME:PASSWORD that it is part of, if any
}

// words yields the start and the end of each run of letters, digits, dots, dashes and underscores.
func words(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		start := 0
		for i := 0; i <= len(text); i++ {
			if i < len(text) && (isAlphanumeric(text[i]) || strings.IndexByte("._-", text[i]) >= 0) {
				continue
			}
			if i > start && !yield(start, i) {
				return
			}
			start = i + 1
		}
	}
}

var (
	// A password may hold @ and /, so the user information runs to the last @ before any space.
	urlLogin    = regexp.MustCompile(`(?i)([a-z][\w+.-]*)://([^\s'":/?#]*(?::[^\s'"]*)?)@`)
	portAndPath = regexp.MustCompile(`^(\d+|\{[\w-]+\})[/?#]`)
	privateKey  = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY-----\s*([\w+/=\s]+)`)
	// vendorToken has the prefixes of GitHub, GitLab, Slack, OpenAI, Stripe, Hugging Face, AWS, Google and any JWT.
	vendorToken = regexp.MustCompile(`^(gh[pousr]_|github_pat_|glpat-|xox[a-z]-|sk[-_]|hf_|A[KS]IA|AIza|eyJ)`)
)

// findByForm returns the secrets that cannot be anything else, in whatever text they stand.
func findByForm(text string) (found []span) {
	if strings.Contains(text, "@") {
		found = findInURLs(text)
	}
	if strings.Contains(text, "PRIVATE KEY") {
		for _, m := range privateKey.FindAllStringSubmatchIndex(text, -1) {
			found = append(found, span{context: m[0], from: m[2], to: m[3]})
		}
	}
	const shortestToken = 20
	for from, to := range words(text) {
		word := text[from:to]
		if len(word) >= shortestToken && vendorToken.MatchString(word) && !isLowerCaseName(word) {
			found = append(found, span{context: from, from: from, to: to})
		}
	}
	if strings.Contains(text, `"`) {
		found = append(found, findLiterals(text)...)
	}
	return found
}

// isLowerCaseName reports whether a word is several joined, as in hf_download_model_weights.
func isLowerCaseName(word string) bool {
	return word == strings.ToLower(word) && len(wordsOf(word)) > 2 && !looksRandom(word)
}

func findInURLs(text string) (found []span) {
	for _, m := range urlLogin.FindAllStringSubmatchIndex(text, -1) {
		scheme, login := strings.ToLower(text[m[2]:m[3]]), text[m[4]:m[5]]
		name, password, _ := strings.Cut(login, ":")
		s := span{context: m[0], from: m[4], to: m[5], login: login}
		// Over HTTP the name is often the token. A database's is worth showing.
		if !strings.HasPrefix(scheme, "http") {
			s.from = min(s.from+len(name)+1, s.to)
		}
		if !portAndPath.MatchString(password) && !isBlank(text[s.from:s.to]) {
			found = append(found, s)
		}
	}
	return found
}

var stringLiteral = regexp.MustCompile(`([\w.-]+)"?(?: string)?\s*(?::=|[:=])\s*"((?:[^"\\\n]|\\.)+)"`)

// findLiterals returns the strings that source code or JSON gives to a name such as password.
func findLiterals(text string) (found []span) {
	for _, m := range stringLiteral.FindAllStringSubmatchIndex(text, -1) {
		value := text[m[4]:m[5]]
		l := likelihoodOf(text[m[2]:m[3]])
		if l.holdsFor(value) && (l == certain || looksGenerated(value)) {
			found = append(found, span{context: m[0], from: m[4], to: m[5]})
		}
	}
	return found
}

var (
	separator   = regexp.MustCompile(`^\\?["']?(?:(=)|(:[ \t]*)|[ \t]+(=[ \t]+)?)`)
	quotedValue = regexp.MustCompile(`^(?:\\"([^"\\\n]*)|"((?:[^"\\\n]|\\.)*)|'([^'\n]*))`)
	bareValue   = regexp.MustCompile("^([^\\s\"'`&;|\\\\]*)")
	// The value of a header has spaces, and ends with its line or with the quotes around it.
	headerValue = regexp.MustCompile(`^([^"'\\\r\n]*)`)

	// schemeValue and dsnLogin find what has no name: Bearer TOKEN, and NAME:PASSWORD@tcp(HOST).
	schemeValue = regexp.MustCompile(`(?i)\b(?:bearer|basic) ([\w.+/=~-]+)`)
	dsnLogin    = regexp.MustCompile(`(?:^|[\s'"=])[\w.-]+:([^\s/'"]+)@(?:tcp|unix|\(|/)`)
	sqlPassword = regexp.MustCompile(`(?i)\b(?:identified by|password) '([^'\n]+)'`)
)

// findByName returns the values of NAME=VALUE, NAME: VALUE and -NAME VALUE, where the name is a secret's.
func findByName(text string) (found []span) {
	for from, to := range words(text) {
		if s, ok := valueAfter(text, from, to); ok {
			found = append(found, s)
		}
	}
	for _, re := range []*regexp.Regexp{schemeValue, dsnLogin, sqlPassword} {
		for _, m := range re.FindAllStringSubmatchIndex(text, -1) {
			value := text[m[2]:m[3]]
			if !isBlank(value) && (re != schemeValue || looksGenerated(value)) {
				found = append(found, span{context: m[0], from: m[2], to: m[3]})
			}
		}
	}
	return found
}

// valueAfter returns the secret that the name text[from:to] introduces, if it does.
func valueAfter(text string, from, to int) (span, bool) {
	name := text[from:to]
	m := separator.FindStringSubmatch(text[to:])
	if m == nil {
		return span{}, false
	}
	start := to + len(m[0])
	byColon := m[2] != ""
	bySpace := m[1]+m[2]+m[3] == ""
	if bySpace && (name[0] != '-' || strings.HasPrefix(text[start:], "-")) {
		return span{}, false
	}
	l := likelihoodOf(name)
	isFile := from > 0 && text[from-1] == '/' || strings.Contains(name, ".") // as in secrets.go:12
	if l == unlikely || byColon && isFile {
		return span{}, false
	}
	value := quotedValue.FindStringSubmatchIndex(text[start:])
	switch lower := strings.ToLower(name); {
	case value != nil:
	case byColon && (strings.HasSuffix(lower, "authorization") || strings.HasSuffix(lower, "cookie")):
		value = headerValue.FindStringSubmatchIndex(text[start:])
	default:
		value = bareValue.FindStringSubmatchIndex(text[start:])
		if byColon && l == likely && len(wordsOf(name)) == 1 { // as in "unexpected token: else"
			l = possible
		}
	}
	bounds := slices.DeleteFunc(value[2:], func(i int) bool { return i < 0 }) // of the group that matched
	s := span{context: from, from: start + bounds[0], to: start + bounds[1]}
	if scheme, _, found := strings.Cut(text[s.from:s.to], " "); found && isScheme(scheme) {
		s.from += len(scheme) + 1
	}
	return s, l.holdsFor(text[s.from:s.to])
}

// findWholeArgument returns the value in args[i] that runs to its end, whatever spaces and quotes it holds.
func findWholeArgument(args []string, i int) []span {
	arg, previous := args[i], ""
	if i > 0 {
		previous = args[i-1]
	}
	followsFlag := strings.HasPrefix(previous, "-") && !strings.ContainsAny(previous, "= ")
	if followsFlag && !strings.HasPrefix(arg, "-") && isSecret(previous, arg) {
		if !standsAlone(arg) {
			return nil // it is found with its flag
		}
		return []span{{to: len(arg)}}
	}
	name, value, _ := strings.Cut(arg, "=")
	// A script can start with an assignment too, and then goes on after a space.
	isAssignment := strings.HasPrefix(name, "-") || slices.Contains([]string{"env", "-e", "--env"}, previous)
	mayBeScript := !isAssignment && strings.Contains(value, " ")
	if !mayBeScript && !strings.ContainsAny(name, " /?:") && isSecret(name, value) {
		return []span{{from: len(name) + 1, to: len(arg)}}
	}
	return nil
}

// programFlags match the short flags that take a password, which only the program's name tells from any other.
var programFlags = []*regexp.Regexp{
	programFlag(`mysql\w*|mariadb[\w-]*|7z[ar]?|rar|unrar`, `-p`),
	programFlag(`sshpass|mongo\w*|login`, `-p\s*`),
	programFlag(`(?:redis|valkey)-\w+|memtier_benchmark`, `-a\s+`),
	programFlag(`zip|unzip|sqlcmd|bcp`, `-P\s*`),
	programFlag(`ldap\w+`, `-w\s*`),
	programFlag(`openssl`, `-k\s+`),
	programFlag(`curl`, `(?:-[a-zA-Z]*[ub]|-U|--user|--proxy-user)[\s=]*`),
	programFlag(`ab`, `-[AC]\s*`),
	programFlag(`hey|oha|http`, `-a\s+`),
}

// programFlag matches a program with the first use of a flag. Its groups are the flag, and the value.
func programFlag(programs, flag string) *regexp.Regexp {
	const otherArguments, value = `(?:[^;|&\n]*?\s)??`, `["']?([^\s"';|&-][^\s"';|&]*)`
	return regexp.MustCompile(`(?:^|[\s/'"(=])(?:` + programs + `)\s` + otherArguments + `(` + flag + `)` + value)
}

// findByProgram returns the passwords that a command line gives to the programs that it runs.
func findByProgram(text string) (found []span) {
	if !strings.Contains(text, " -") {
		return nil
	}
	for _, re := range programFlags {
		for _, m := range re.FindAllStringSubmatchIndex(text, -1) {
			s := span{context: m[0], from: m[4], to: m[5]}
			value := text[s.from:s.to]
			if strings.Contains(value, ":") {
				s.login = value
			}
			if standsAlone(value) {
				s.context = m[2]
			}
			if !isBlank(value) {
				found = append(found, s)
			}
		}
	}
	return found
}

var longWord = regexp.MustCompile(`[\w+=-]{24,}`)

// findRandom returns the words of a command that look like keys.
func findRandom(text string) (found []span) {
	for _, m := range longWord.FindAllStringIndex(text, -1) {
		from, to := m[0], m[1]
		if i := strings.LastIndexByte(strings.TrimRight(text[from:to], "="), '='); i >= 0 {
			from += i + 1
		}
		word := text[from:to]
		// Commits, digests, UUIDs and files in caches have such names too, in one case. Keys in hexadecimal have 32 digits.
		inPath := from > 0 && text[from-1] == '/' || to < len(text) && strings.IndexByte("./", text[to]) >= 0
		oneCase := word == strings.ToLower(word)
		isName := oneCase && (inPath || len(word) != 32)
		if len(word) >= 24 && looksRandom(word) && !isName {
			found = append(found, span{context: from, from: from, to: to})
		}
	}
	return found
}
