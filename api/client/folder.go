package client

import (
	"errors"
	"io/fs"
	"mime"
	"net/http"
	"os"
	"path"
	"strings"
	"time"
)

// webTypes take precedence over the system's table, which differs between
// machines and on some names scripts text/plain.
var webTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".htm": "text/html; charset=utf-8", ".css": "text/css; charset=utf-8",
	".js": "text/javascript; charset=utf-8", ".mjs": "text/javascript; charset=utf-8", ".cjs": "text/javascript; charset=utf-8",
	".json": "application/json", ".map": "application/json", ".webmanifest": "application/manifest+json",
	".txt": "text/plain; charset=utf-8", ".xml": "application/xml", ".wasm": "application/wasm", ".pdf": "application/pdf",
	".svg": "image/svg+xml", ".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif",
	".webp": "image/webp", ".avif": "image/avif", ".ico": "image/x-icon",
	".woff": "font/woff", ".woff2": "font/woff2", ".ttf": "font/ttf", ".otf": "font/otf",
	".mp4": "video/mp4", ".webm": "video/webm", ".mp3": "audio/mpeg", ".ogg": "audio/ogg", ".wav": "audio/wav", ".vtt": "text/vtt",
}

// folder serves a built app. Nothing outside it can be reached, by a path or a
// symbolic link, and neither can its dot files: a card's page chooses what is asked for.
type folder struct{ root *os.Root }

func openFolder(dir string) (*folder, error) {
	root, err := os.OpenRoot(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, inputErrorf("the app %s is neither a folder nor a URL; name a build's folder, or a server like http://localhost:5173", dir)
	}
	if err != nil {
		return nil, inputErrorf("the app %s is not a folder that can be read: %w", dir, err)
	}
	return &folder{root}, nil
}

func (f *folder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The appliance applies the single-page fallback and the rule for data to folders alone.
	w.Header().Set("Reprobox-Folder", "1")
	w.Header()["Date"] = nil
	name, found := f.find(r.URL.Path)
	if !found {
		http.NotFound(w, r)
		return
	}
	file, err := f.root.Open(name)
	if err != nil {
		http.Error(w, "the file cannot be read", http.StatusForbidden)
		return
	}
	defer file.Close()
	f.setHeaders(w.Header(), r.URL.Path)
	extension := strings.ToLower(path.Ext(name))
	if kind := webTypes[extension]; kind != "" {
		w.Header().Set("Content-Type", kind)
	} else if kind := mime.TypeByExtension(extension); kind != "" {
		w.Header().Set("Content-Type", kind)
	}
	http.ServeContent(w, r, "", time.Time{}, file)
}

// find returns the regular file that a URL's path names.
func (f *folder) find(urlPath string) (string, bool) {
	name := "." + path.Clean("/"+urlPath)
	if strings.Contains(strings.Replace(name, "/.well-known/", "/", 1), "/.") || strings.Contains(name, `\`) {
		return "", false
	}
	info, err := f.root.Stat(name)
	if err == nil && info.IsDir() {
		name = path.Join(name, "index.html")
		info, err = f.root.Stat(name)
	}
	return name, err == nil && info.Mode().IsRegular()
}
