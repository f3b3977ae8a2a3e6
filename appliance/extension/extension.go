// Package extension is the Chrome extension that records a bug in a person's own browser.
// It only keeps a log of what DevTools tells it; package tablog makes a card of that.
package extension

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/tablog"
)

//go:embed files/*.js files/*.html files/*.css files/manifest.json
var embedded embed.FS

// Files returns the extension's files by name, with manifest.json among them.
func Files() (map[string][]byte, error) {
	files := map[string][]byte{}
	entries, err := embedded.ReadDir("files")
	for _, entry := range entries {
		if err == nil {
			files[entry.Name()], err = embedded.ReadFile("files/" + entry.Name())
		}
	}
	if err != nil {
		return nil, err
	}
	// The scripts are those of `reprobox record`.
	scripts, err := json.Marshal(map[string]any{
		"logFormat": tablog.Format, "page": page.Script, "library": injected.Library(), "installer": injected.Installer, "config": injected.CaptureConfig(),
		"readingsBinding": browser.Binding, "stepsBinding": tablog.StepsBinding,
	})
	if err != nil {
		return nil, err
	}
	files["scripts.js"] = fmt.Appendf(nil, "export default %s;\n", scripts)
	files["icon.png"], err = icon()
	return files, err
}

// icon is a recording's red dot in a ring.
func icon() ([]byte, error) {
	const size = 128
	picture := image.NewNRGBA(image.Rect(0, 0, size, size))
	for y := range size {
		for x := range size {
			switch radius := math.Hypot(float64(x)-size/2+0.5, float64(y)-size/2+0.5); {
			case radius < 32:
				picture.Set(x, y, color.NRGBA{0xd9, 0x2d, 0x20, 0xff})
			case radius > 46 && radius < 62:
				picture.Set(x, y, color.NRGBA{0x51, 0x45, 0xe5, 0xff})
			}
		}
	}
	var encoded bytes.Buffer
	err := png.Encode(&encoded, picture)
	return encoded.Bytes(), err
}
