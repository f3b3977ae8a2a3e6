package browser

import (
	"strings"
	"testing"
)

func TestOffLinuxTheContainerIsNamed(t *testing.T) {
	for _, system := range []string{"darwin", "windows"} {
		if _, err := findOn(system, "sh"); err == nil || !strings.Contains(err.Error(), "container") || !strings.Contains(err.Error(), "REPROBOX_URL") {
			t.Errorf("%s: got %v", system, err)
		}
	}
}
