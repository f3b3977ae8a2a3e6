package replay

import (
	"encoding/base64"
	"strings"
	"testing"
)

func TestImagesThatMayMove(t *testing.T) {
	const png, webp = "\x89PNG\r\n\x1a\n....IHDR", "RIFF....WEBP"
	for name, c := range map[string]struct {
		file  string
		moves bool
	}{
		"a gif":                        {"GIF89a" + strings.Repeat(".", 90), true},
		"a tracking pixel":             {"GIF89a" + strings.Repeat(".", 37), false},
		"an animated png":              {png + "....acTL....IDAT", true},
		"a png whose pixels spell one": {png + "....IDAT....acTL", false},
		"a png with a long preamble":   {png + strings.Repeat(".", 2*imageHead) + "acTL", true},
		"an animated webp":             {webp + "VP8X....\x12...", true},
		"a webp with transparency":     {webp + "VP8X....\x10...", false},
		"an avif sequence":             {"....ftypavis....avif", true},
		"a still avif":                 {"....ftypavif....mif1", false},
		"a jpeg":                       {"\xff\xd8\xff\xe0", false},
		"nothing":                      {"", false},
	} {
		var p Player
		sniffer := imageSniffer{moves: &p.animatedImages}
		for file := c.file; file != ""; file = file[min(len(file), 1000):] {
			_, _ = sniffer.Write([]byte(file[:min(len(file), 1000)]))
		}
		inAddress := addressMayMove("data:image/any;base64," + base64.StdEncoding.EncodeToString([]byte(c.file)))
		if p.animatedImages.Load() != c.moves || inAddress != c.moves {
			t.Errorf("%s moves: %t from the proxy and %t in an address", name, p.animatedImages.Load(), inAddress)
		}
	}
}
