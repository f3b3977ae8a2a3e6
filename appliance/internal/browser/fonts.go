package browser

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Fonts describes the fonts that a browser on this machine draws with.
type Fonts struct {
	// Digest changes when a font or a fontconfig rule is added, removed or resized.
	Digest string
	// Missing lists which of latin, emoji and cjk no known family covers.
	Missing []string
}

var scriptFamilies = []struct {
	script   string
	families []string
}{
	{"latin", []string{"liberation", "dejavu", "notosans-", "arial", "roboto", "ubuntu", "freesans"}},
	{"emoji", []string{"emoji"}},
	{"cjk", []string{"cjk", "wqy", "sourcehan", "droidsansfallback", "ipag", "uming"}},
}

// InstalledFonts reads the folders that fontconfig reads by default.
func InstalledFonts() Fonts {
	dirs := []string{"/usr/share/fonts", "/usr/local/share/fonts", "/etc/fonts/conf.d"}
	if home, err := os.UserHomeDir(); err == nil {
		dirs = append(dirs, filepath.Join(home, ".fonts"), filepath.Join(home, ".local/share/fonts"))
	}
	return fontsIn(dirs)
}

func fontsIn(dirs []string) Fonts {
	digest := sha256.New()
	var names []string
	for _, dir := range dirs {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
				_, _ = fmt.Fprintln(digest, entry.Name(), info.Size())
				if filepath.Ext(path) != ".conf" {
					names = append(names, strings.ToLower(entry.Name()))
				}
			}
			return nil
		})
	}
	fonts := Fonts{Digest: hex.EncodeToString(digest.Sum(nil))[:12]}
	all := strings.Join(names, "\n")
	for _, s := range scriptFamilies {
		if !slices.ContainsFunc(s.families, func(family string) bool { return strings.Contains(all, family) }) {
			fonts.Missing = append(fonts.Missing, s.script)
		}
	}
	return fonts
}
