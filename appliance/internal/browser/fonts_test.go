package browser

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestFontsAreDigestedAndMissingScriptsNamed(t *testing.T) {
	dir := t.TempDir()
	install := func(name string) Fonts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(name), 0o600); err != nil {
			t.Fatal(err)
		}
		return fontsIn([]string{dir, filepath.Join(dir, "absent")})
	}
	latin, emoji, cached := install("LiberationSans-Regular.ttf"), install("NotoColorEmoji.ttf"), install(".uuid")
	if !slices.Equal(latin.Missing, []string{"emoji", "cjk"}) || !slices.Equal(emoji.Missing, []string{"cjk"}) {
		t.Errorf("missing: %q, then %q", latin.Missing, emoji.Missing)
	}
	if latin.Digest == emoji.Digest || emoji.Digest != cached.Digest {
		t.Errorf("digests: %s, with a new font %s, with fontconfig's own file %s", latin.Digest, emoji.Digest, cached.Digest)
	}
}
