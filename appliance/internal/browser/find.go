package browser

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
)

// Debian's name on PATH is a shell script around the first of these.
var shellNames = []string{
	"/usr/lib/chromium/chromium-headless-shell", "chromium-headless-shell", "chrome-headless-shell", "headless_shell", "headless-shell",
}

// Find returns the path of Chromium's headless shell: the configured one, or
// the first that is installed.
func Find(configured string) (string, error) { return findOn(runtime.GOOS, configured) }

func findOn(system, configured string) (string, error) {
	if system != "linux" {
		return "", errors.New("exact pixels need Linux, so on this system captures and replays need the container: run `docker compose up` " +
			"in reprobox's source folder, then set REPROBOX_URL=http://127.0.0.1:8420 and REPROBOX_TOKEN to the token that it prints")
	}
	if configured != "" {
		path, err := exec.LookPath(configured)
		if err != nil {
			return "", fmt.Errorf("the configured browser cannot be run: %w; point REPROBOX_CHROMIUM at Chromium's headless shell", err)
		}
		return path, nil
	}
	for _, name := range shellNames {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("no headless shell of Chromium is installed: run `sudo apt-get install chromium-headless-shell` on Debian, " +
		"or point REPROBOX_CHROMIUM at chrome-headless-shell, or use the container")
}
