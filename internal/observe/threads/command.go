package threads

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// This file makes a command line fit to be shared.

const (
	mask          = "***"
	longestShown  = 60   // characters of a command line
	longestMasked = 4096 // bytes of one argument. A longer one is a script or data, and is left out
)

const (
	secretWord = `pass(?:w(?:or)?d|phrase)?|pwd|pw|secret|token|credentials?|auth|authorization|cookie|session|` +
		`signature|sig|key|apikey|bearer|dsn`
	// secretName is a name that ends in such a word, as --db-password and PGPASSWORD do, or has a strong one anywhere.
	secretName = `[\w.-]*(?:(?:` + secretWord + `)|(?:passw|secret|token|key[_-]|auth[_-])[\w.-]*)`
	value      = `(?:"[^"]*"?|'[^']*'?|[^\s"']\S*)`
	// withPassword are the programs whose one-letter flags take one.
	withPassword = `(?:mysql\w*|mariadb[\w-]*|sshpass|redis-cli|mongo\w*|7z[ar]?|zip|unzip|rar|unrar|ldap\w+|sqlcmd|login)`
)

var (
	secretFlag = regexp.MustCompile(`(?i)^--?(?:` + secretName + `|u|user|proxy-user)$`)
	assignment = regexp.MustCompile(`(?is)^(-{0,2}` + secretName + `=).+`)
	takesOne   = regexp.MustCompile(`^` + withPassword + `$`)
	shortFlag  = regexp.MustCompile(`^-[pPaw]`)

	// secrets match within an argument, which may be a whole script. The first group of each is kept.
	secrets = []*regexp.Regexp{
		regexp.MustCompile(`(?i)(\b(?:authorization|cookie)["']?\s*:\s*)[^"'\n]+`),
		regexp.MustCompile(`(?i)(\b` + secretName + `\\?["']?\s*[=:]\s*)` + value),
		regexp.MustCompile(`(?i)(\s--?(?:` + secretName + `|u|user)\s+|\b(?:bearer|basic)\s+|identified by\s+)` + value),
		regexp.MustCompile(`(\b` + withPassword + `\s[^;|&]*?\B-[pPaw]\s*)` + value),
		regexp.MustCompile(`()\b(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|sk[-_]|hf_|AKIA|ASIA|AIza|eyJ)[\w.+/=-]{12,}`),
	}
	userInfo = regexp.MustCompile(`(://|\b[\w.-]+:)[^\s/]+@`)
	longWord = regexp.MustCompile(`[A-Za-z0-9+_=-]{24,}`)
)

// describe returns a command line with its program's folder left out, the values of
// password- and token-like arguments masked, and its middle cut if it is long.
func describe(args []string) string {
	words := slices.Clone(args)
	if !strings.ContainsAny(words[0], " \t") { // or else the process has written a title of its own there
		words[0] = path.Base(words[0])
	}
	hasShortFlags := slices.ContainsFunc(args, func(arg string) bool { return takesOne.MatchString(path.Base(arg)) })
	for i, word := range words {
		isShort := hasShortFlags && shortFlag.MatchString(word)
		followsShort := hasShortFlags && i > 0 && len(args[i-1]) == 2 && shortFlag.MatchString(args[i-1])
		switch {
		case i > 0 && isSecretAfter(args[i-1], word), followsShort:
			words[i] = mask
		case isShort && len(word) > 2:
			words[i] = word[:2] + mask
		case len(word) > longestMasked:
			words[i] = "…"
		case mayHoldSecret(word):
			words[i] = maskWithin(word)
		}
	}
	return shorten(strings.Join(strings.Fields(strings.Join(words, " ")), " "))
}

// isSecretAfter reports whether an argument is a secret because of the flag before it.
func isSecretAfter(flag, arg string) bool {
	if !strings.HasPrefix(flag, "-") || !secretFlag.MatchString(flag) {
		return false
	}
	isUser := flag == "-u" || strings.HasSuffix(flag, "user")
	return !isUser || strings.Contains(arg, ":")
}

// mayHoldSecret spares the patterns most of a compiler's arguments.
func mayHoldSecret(arg string) bool { return len(arg) >= 15 || strings.ContainsAny(arg, "=:@ \t\n") }

func maskWithin(arg string) string {
	arg = assignment.ReplaceAllString(arg, "${1}"+mask)
	arg = userInfo.ReplaceAllString(arg, "${1}"+mask+"@")
	for _, secret := range secrets {
		arg = secret.ReplaceAllString(arg, "${1}"+mask)
	}
	return longWord.ReplaceAllStringFunc(arg, func(word string) string {
		if looksRandom(word) {
			return mask
		}
		return word
	})
}

// looksRandom reports whether a word changes between letters and digits more often than a name does.
func looksRandom(word string) bool {
	changes := 0
	for i := 1; i < len(word); i++ {
		if a, b := rune(word[i-1]), rune(word[i]); unicode.IsDigit(a) != unicode.IsDigit(b) && a != '_' && b != '_' {
			changes++
		}
	}
	return changes >= 5
}

// shorten keeps both ends, since the file that a command works on tends to come last.
func shorten(line string) string {
	const start = longestShown / 2
	if r := []rune(line); len(r) > longestShown {
		return string(r[:start]) + "…" + string(r[len(r)-(longestShown-start-1):])
	}
	return line
}
