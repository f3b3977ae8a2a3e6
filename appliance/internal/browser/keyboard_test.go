package browser

import (
	"strings"
	"testing"
)

func TestParseChord(t *testing.T) {
	for chord, want := range map[string]string{
		"Enter":           "Enter/Enter",
		"Space":           " /Space",
		"Ctrl+Shift+k":    "Control/ControlLeft Shift/ShiftLeft K/KeyK",
		"Control++":       "Control/ControlLeft +/Equal",
		"+":               "+/Equal",
		"ß":               "ß/",
		"Meta+ArrowRight": "Meta/MetaLeft ArrowRight/ArrowRight",
	} {
		keys, err := ParseChord(chord)
		var got []string
		for _, k := range keys {
			got = append(got, k.key.Key+"/"+k.key.Code)
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%q gave %q, %v; want %q", chord, got, err, want)
		}
	}
	for _, chord := range []string{"", "Entr", "a+b", "Control+", "++"} {
		if keys, err := ParseChord(chord); err == nil {
			t.Errorf("%q gave %v and no error", chord, keys)
		}
	}
}
