package appserver

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// keptOutput is how much of the end of a server's output is kept.
const keptOutput = 32 << 10

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	data []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.data = append(t.data, p...); len(t.data) > keptOutput {
		t.data, t.cut = t.data[len(t.data)-keptOutput:], true
	}
	return len(p), nil
}

// terminalCode is a colour, a cursor's move or another control character.
var terminalCode = regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\a\x1b]*(?:\a|\x1b\\)|[\x00-\x08\x0b-\x1f\x7f]`)

// String leaves out a line that has lost its start: a secret cut in two would not be known.
func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	data := t.data
	if t.cut {
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	return strings.TrimSpace(strings.ToValidUTF8(string(terminalCode.ReplaceAll(data, nil)), "\uFFFD"))
}

var (
	secretName = regexp.MustCompile(`(?i)secret|token|passw|(?:^|_)(?:key|pass|salt|credentials?|dsn)(?:_|$)|apikey`)
	urlSecret  = regexp.MustCompile(`://[^/:@]*:([^/@]+)@`)
)

// masker takes the server's own settings out of its output. The appliance
// redacts what it knows by name and format, and is never told these values.
type masker struct{ replacer *strings.Replacer }

// newMasker reads the environment, and the .env files that frameworks load.
func newMasker(env []string, dir string) *masker {
	const shortest = 6
	files, _ := filepath.Glob(filepath.Join(dir, ".env*"))
	for _, file := range files {
		data, _ := os.ReadFile(file)
		env = append(env, strings.Split(string(data), "\n")...)
	}
	var secrets [][2]string
	for _, setting := range env {
		name, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(setting), "export "), "=")
		name, value = strings.TrimSpace(name), strings.Trim(value, ` "'`)
		if password := urlSecret.FindStringSubmatch(value); password != nil {
			value = password[1]
		} else if !secretName.MatchString(name) {
			continue
		}
		if len(value) >= shortest {
			secrets = append(secrets, [2]string{value, "[" + name + "]"})
		}
	}
	// Of two that begin alike, the longer must win.
	slices.SortFunc(secrets, func(a, b [2]string) int { return cmp.Compare(len(b[0]), len(a[0])) })
	var pairs []string
	for _, secret := range secrets {
		pairs = append(pairs, secret[:]...)
	}
	return &masker{strings.NewReplacer(pairs...)}
}

func (m *masker) mask(text string) string { return m.replacer.Replace(text) }
