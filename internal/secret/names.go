package secret

import (
	"regexp"
	"slices"
	"strings"
)

// This file holds all that is assumed about the names and the values of secrets.

// A likelihood says how sure a name makes it that its value is a secret.
type likelihood int

const (
	unlikely likelihood = iota
	possible            // if the value looks generated, as for session
	likely              // unless the value is a count, a file or a list of choices, as for key
	certain             // as for password
)

var (
	// certainStems count anywhere in a name that has lost its separators, as in PGPASSWORD and SECRET_KEY_BASE.
	certainStems = strings.Fields("password passwd passphrase secret credential apikey accesskey privatekey " +
		"authorization cookie accesstoken authtoken apitoken")
	// The others count as a name's last word, and token as any word.
	likelyWords   = strings.Fields("token key pass pw pwd auth pat")
	possibleWords = strings.Fields("session sessionid sid sig signature jwt")

	// A name that ends in one of these says something about a secret, and does not hold it.
	describingWords = strings.Fields("file path dir stdin fd env name type method mode count size length len limit " +
		"cost rounds timeout ttl url endpoint id")
	// One that starts with one of these is a switch or an amount.
	switchWords = strings.Fields("no use ask skip with without enable disable max min num")
	// These make a key one of the data's.
	dataWords = strings.Fields("sort partition primary foreign group join cache shard hash row hot public")

	switchValues = strings.Fields("true false yes no on off none null nil auto")
)

var camelHump = regexp.MustCompile(`([a-z])([A-Z])`)

// wordsOf splits a name such as --db-password or apiKey into lower-case words, without any numbers.
func wordsOf(name string) []string {
	name = strings.ToLower(camelHump.ReplaceAllString(name, "$1 $2"))
	return strings.FieldsFunc(name, func(r rune) bool { return r < 'a' || r > 'z' })
}

func likelihoodOf(name string) likelihood {
	words := wordsOf(name)
	if len(words) == 0 {
		return unlikely
	}
	first, last, joined := words[0], words[len(words)-1], strings.Join(words, "")
	ofData := last == "key" && len(words) > 1 && slices.Contains(dataWords, words[len(words)-2])
	switch {
	case slices.Contains(switchWords, first), slices.Contains(describingWords, last), ofData:
		return unlikely
	case slices.ContainsFunc(certainStems, func(stem string) bool { return strings.Contains(joined, stem) }):
		return certain
	case slices.Contains(likelyWords, last), slices.Contains(words, "token"), strings.HasSuffix(last, "token"):
		return likely
	case slices.Contains(possibleWords, last):
		return possible
	}
	return unlikely
}

var (
	// A count has up to four digits, since a PIN has more. Sort's keys, such as 2,2n, and ranges are like counts.
	countForm   = regexp.MustCompile(`^\d{1,4}([.,+x]+\d+)*[A-Za-z]{0,2}$`)
	choicesForm = regexp.MustCompile(`^[a-z]+\d*(,[a-z]+\d*)+$`)
	fileForm    = regexp.MustCompile(`^(\.{0,2}/|~/|[A-Z]:\\)|\.(pem|key|crt|der|pub|json|txt|csv|ya?ml)$`)

	placeholderForm = regexp.MustCompile(`^\{[\w-]+\}$`)
	variableForm    = regexp.MustCompile(`^(?:\$\{?|%)([A-Z_][A-Z0-9_]*)[}%]?$`)
)

// isSecret reports whether a value is a secret, given what it is called.
func isSecret(name, value string) bool { return likelihoodOf(name).holdsFor(value) }

func (l likelihood) holdsFor(value string) bool {
	switch {
	case l == unlikely, isBlank(value):
		return false
	case l == certain:
		return true
	case fileForm.MatchString(value) && !looksRandom(value):
		return false
	case l == likely:
		return !countForm.MatchString(value) && !choicesForm.MatchString(value)
	}
	return looksGenerated(value)
}

// isBlank reports whether a value gives nothing away, whatever it is called.
func isBlank(value string) bool {
	isSwitch := true
	for item := range strings.SplitSeq(strings.ToLower(value), ",") {
		isSwitch = isSwitch && slices.Contains(switchValues, item)
	}
	return value == "" || value == Mask || isSwitch || isPlaceholder(value) || strings.HasPrefix(value, "$(")
}

// isPlaceholder reports whether a value stands for that of an axis.
func isPlaceholder(value string) bool { return placeholderForm.MatchString(value) }

// variableName returns the name in $NAME, ${NAME} or %NAME%.
func variableName(value string) (string, bool) {
	m := variableForm.FindStringSubmatch(value)
	if m == nil {
		return "", false
	}
	return m[1], true
}

// standsAlone reports whether a secret can be masked without its name. A shorter one would blot out much else.
func standsAlone(value string) bool {
	const fewestBytes, fewestDigits = 4, 6
	isNumber := strings.Trim(value, "0123456789.") == ""
	return len(value) >= fewestBytes && !isBlank(value) && (!isNumber || len(value) >= fewestDigits)
}

// looksGenerated reports whether a value is long and has both letters and digits, as few words do.
func looksGenerated(value string) bool {
	const shortest = 8
	hasLetter := strings.ToLower(value) != strings.ToUpper(value)
	return len(value) >= shortest && hasLetter && strings.ContainsAny(value, "0123456789")
}

var keyForm = regexp.MustCompile(`^[\w+=-]{12,}$`)

// couldBeKey reports whether the value of a variable with a harmless name is best not shown all the same.
func couldBeKey(value string) bool { return keyForm.MatchString(value) && looksGenerated(value) }

// looksRandom reports whether a word changes between digits, small letters and capitals more often than a name does.
func looksRandom(word string) bool {
	class := func(c byte) int {
		return slices.IndexFunc([]string{"09", "az", "AZ"}, func(r string) bool { return r[0] <= c && c <= r[1] })
	}
	changes := 0
	for i := 1; i < len(word); i++ {
		if a, b := class(word[i-1]), class(word[i]); a != b && a >= 0 && b >= 0 {
			changes++
		}
	}
	// Random hexadecimal changes at 47% of its characters, and base 64 at 60%. Names in camel case stay under a third.
	return looksGenerated(word) && 3*changes > len(word)
}

// isScheme reports whether a word of an Authorization header only says what kind of secret follows.
func isScheme(word string) bool {
	return slices.Contains([]string{"bearer", "basic", "token", "digest", "negotiate"}, strings.ToLower(word))
}

func isAlphanumeric(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }
