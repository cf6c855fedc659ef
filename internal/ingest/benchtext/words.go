package benchtext

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// Nouns that are counted: the axis takes the plural.
	countedWords = strings.Fields("worker goroutine gorountine routine thread proc processor process job producer consumer " +
		"reader writer sender receiver client conn connection core cpu shard user vu")
	// Other words for a concurrency setting.
	settingWords = strings.Fields("concurrency concurrent conc parallelism parallel par buffer buffered buf bufsize " +
		"buffersize chan channel pool poolsize gomaxprocs maxprocs nproc nthreads nworkers numworkers")

	workloadWords = strings.Fields("size item byte b kb mb gb len length n count elem element key entry entries row record " +
		"file task op iteration iter depth width height dim bit block message msg payload input data node value work " +
		"delay sleep level l v version case seed test example go batch chunk")
	// Words of which a number is a part, as in SHA256.
	typeWords = strings.Fields("sha md crc aes rsa int uint float complex utf base ipv http fnv xxh adler")
)

// ConcurrencyWord returns the name of the axis for which word stands, or "" if it is no concurrency setting.
func ConcurrencyWord(word string) string {
	word = strings.ToLower(word)
	for _, noun := range countedWords {
		plural := noun + "s"
		if strings.HasSuffix(noun, "s") {
			plural = noun + "es"
		}
		if word == noun || word == plural {
			return plural
		}
	}
	if slices.Contains(settingWords, word) {
		return word
	}
	return ""
}

// WorkloadWord reports whether a number beside word says what the work is, and not how it is shared.
func WorkloadWord(word string) bool {
	word = strings.ToLower(word)
	return slices.Contains(typeWords, word) || slices.Contains(workloadWords, word) || slices.Contains(workloadWords, strings.TrimSuffix(word, "s"))
}

// A token is a word or a number in a name.
type token struct {
	text       string
	start, end int
	number     bool
}

var tokenPattern = regexp.MustCompile(`\d+(?:\.\d+)?|\p{Lu}+s?\p{Ll}*|\pL\p{Ll}*`)

// tokenize cuts a name into numbers and words, at punctuation and at changes of case.
func tokenize(name string) []token {
	var tokens []token
	for _, at := range tokenPattern.FindAllStringIndex(name, -1) {
		t := token{text: name[at[0]:at[1]], start: at[0], end: at[1], number: name[at[0]] <= '9'}
		// In IOWorkers the last capital starts the next word.
		capitals := len(t.text) - len(strings.TrimLeft(t.text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
		if rest := t.text[capitals:]; capitals > 1 && rest != "" && rest != "s" {
			tokens = append(tokens, token{text: t.text[:capitals-1], start: t.start, end: t.start + capitals - 1})
			t.text, t.start = t.text[capitals-1:], t.start+capitals-1
		}
		tokens = append(tokens, t)
	}
	return tokens
}

// Words returns the words of a name or a heading, in lower case.
func Words(name string) []string {
	var words []string
	for _, t := range tokenize(name) {
		if !t.number {
			words = append(words, strings.ToLower(t.text))
		}
	}
	return words
}
