package sources

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"path"
	"regexp"
	"strings"
	"unicode"

	lru "github.com/hashicorp/golang-lru/v2"
)

// Package regexp reads 6 MB a second where it cannot skip to a fixed text, and a run may have tens of MB of code.
var (
	// These are what Vite's dev server writes into a module that it gives no other map.
	devMeta     = regexp.MustCompile(`import\.meta\.(?:env = \{.*?\}|hot = __vite__createHotContext\(.*?\));`)
	devCommonJS = regexp.MustCompile(`const [\w$]+ = [^;\n]*__vite__cjsImport[^;\n]*;?`)
	devMap      = regexp.MustCompile(`\n/[/*]# sourceMappingURL=.*`)

	importClause = regexp.MustCompile(`^(import\s*\(\s*|(?:import|export)\b[^"'();=]*?\bfrom\s*|import\s*)["']([^"'\n]+)["']`)
	ownImport    = regexp.MustCompile(`^(?:\.|/|[@~#]/|\$lib/)`)
)

// fingerprints holds recent ones by the hash of their text, since the cards of a folder share most of their code.
var fingerprints, _ = lru.New[[sha256.Size]byte, string](1 << 14) // It refuses only a size below 1.

// fingerprint is the same for a file as it was written and as a dev server sends it.
func fingerprint(text string) string {
	key := sha256.Sum256([]byte(text))
	known, found := fingerprints.Get(key)
	if !found {
		known = hashAsWritten(text)
		fingerprints.Add(key, known)
	}
	return known
}

func hashAsWritten(text string) string {
	text = devMap.ReplaceAllLiteralString(devMeta.ReplaceAllLiteralString("\n"+text, ""), "\n")
	if strings.Contains(text, "__vite__cjsImport") {
		text = devCommonJS.ReplaceAllLiteralString(text, "")
	}
	hash := sha256.New()
	words, space := bufio.NewWriter(hash), ""
	// A run of white space stays one space, since it may be inside a text.
	for word := range strings.FieldsSeq(strings.ReplaceAll(withPlainImports(text), ";", " ")) {
		_, _ = words.WriteString(space)
		_, _ = words.WriteString(word)
		space = " "
	}
	_ = words.Flush()
	return hex.EncodeToString(hash.Sum(nil))
}

// withPlainImports leaves of an import of the app's own file that file's bare name, and nothing of any other.
func withPlainImports(text string) string {
	var plain strings.Builder
	copied := 0
	for at := len("im"); at < len(text); at += len("port") {
		skipped := strings.Index(text[at:], "port")
		if skipped < 0 {
			break
		}
		at += skipped
		start := at - len("im")
		if start < copied || start > 0 && (isLetter(text[start-1]) || unicode.IsDigit(rune(text[start-1]))) {
			continue
		}
		parts := importClause.FindStringSubmatch(text[start:])
		if parts == nil {
			continue
		}
		plain.WriteString(text[copied:start])
		copied = start + len(parts[0])
		if file, _, _ := strings.Cut(parts[2], "?"); ownImport.MatchString(file) && !isDependency(file) {
			plain.WriteString(parts[1] + path.Base(strings.TrimSuffix(strings.TrimSuffix(file, path.Ext(file)), "/index")))
		}
	}
	return plain.String() + text[copied:]
}
