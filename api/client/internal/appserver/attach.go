package appserver

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/serverlink"
)

//go:embed node/*.js python/*.py
var preloads embed.FS

// settingsVariable names the folder that holds the preloads, their settings and their notes.
const settingsVariable = "REPROBOX_SERVER_FILES"

// attachment is what the preloads are told, in settings.json.
type attachment struct {
	serverlink.Start
	Dir string `json:"-"`
	// Proxy is the host and port of the proxy, and Port the server's own.
	Proxy string `json:"proxy"`
	Port  int    `json:"port"`
}

var (
	proxyVariables = []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"}
	// rootVariables replace the roots of OpenSSL and Go, requests, curl, the AWS kits and Deno.
	rootVariables = []string{"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "AWS_CA_BUNDLE", "DENO_CERT"}
	// dropped would lead calls past the proxy, or are not the server's to know.
	dropped = []string{"NO_PROXY", "ALL_PROXY", "NODE_USE_ENV_PROXY", "REPROBOX_TOKEN", "REPROBOX_SECRET_KEY", "REPROBOX_S3_ACCESS_KEY", "REPROBOX_S3_SECRET_KEY"}
	// quiet keeps tools from calls of their own, and Python from holding its output back.
	quiet = []string{"NEXT_TELEMETRY_DISABLED=1", "NUXT_TELEMETRY_DISABLED=1", "DO_NOT_TRACK=1", "npm_config_update_notifier=false", "PYTHONUNBUFFERED=1"}
)

// install writes the files, and returns the caller's environment with what attaches a server.
func (a attachment) install(env []string, authority *authority) ([]string, error) {
	settings, err := json.Marshal(a)
	if err != nil {
		return nil, err
	}
	in := func(name string) string { return filepath.Join(a.Dir, name) }
	const private = 0o600
	if err := errors.Join(
		os.CopyFS(a.Dir, preloads),
		os.WriteFile(in("package.json"), []byte(`{"type":"commonjs"}`), private),
		os.WriteFile(in("settings.json"), settings, private),
		os.WriteFile(in(notesFile), nil, private),
		os.WriteFile(in("extra-roots.pem"), slices.Concat(authority.pem, firstFile(os.Getenv("NODE_EXTRA_CA_CERTS"))), private),
		os.WriteFile(in("roots.pem"), slices.Concat(authority.pem, systemRoots()), private),
	); err != nil {
		return nil, err
	}
	env = slices.DeleteFunc(env, func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(dropped, strings.ToUpper(name))
	})
	for _, name := range proxyVariables {
		env = append(env, name+"=http://"+a.Proxy)
	}
	for _, name := range rootVariables {
		env = append(env, name+"="+in("roots.pem"))
	}
	return append(slices.Concat(env, quiet),
		settingsVariable+"="+a.Dir,
		"NODE_EXTRA_CA_CERTS="+in("extra-roots.pem"),
		"NODE_OPTIONS="+strings.TrimSpace(`--require "`+filepath.ToSlash(in("node/preload.js"))+`" `+os.Getenv("NODE_OPTIONS")),
		"PYTHONPATH="+strings.Join(append([]string{in("python")}, filepath.SplitList(os.Getenv("PYTHONPATH"))...), string(os.PathListSeparator)),
	), nil
}

// systemRoots stay trusted for what is not HTTP, such as a database in a capture.
func systemRoots() []byte {
	return firstFile(os.Getenv("SSL_CERT_FILE"), "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem")
}

func firstFile(names ...string) []byte {
	for _, name := range names {
		if data, err := os.ReadFile(name); err == nil {
			return data
		}
	}
	return nil
}

// notesFile takes a line of JSON from any process that has loaded a preload.
const notesFile = "notes.jsonl"

type note struct {
	// Listen is a port of the process, and Attached how its calls reach the proxy.
	Listen   int    `json:"listen"`
	Attached string `json:"attached"`
	// Bare is set for a listener that is no HTTP server.
	Bare    bool                `json:"bare"`
	Outside *serverlink.Outside `json:"outside"`
}

func readNotes(dir string) (notes []note) {
	for line := range bytes.Lines(firstFile(filepath.Join(dir, notesFile))) {
		if n := (note{}); json.Unmarshal(line, &n) == nil {
			notes = append(notes, n)
		}
	}
	return notes
}
