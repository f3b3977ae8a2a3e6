// Package config reads the settings: the environment beats the file, and the
// caller's flags beat both. docs/configuration.md lists them.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cardstore/card/jsonc"
)

// FileName is looked for in the working folder and those above it.
const FileName = "reprobox.json"

// Config holds every setting. Its paths are absolute. Secrets have no place in
// the file, which is meant to be committed.
type Config struct {
	// File is the config file that was read, if there is one.
	File string `json:"-"`

	Server string `json:"server"`
	Token  string `json:"-"`
	Home   string `json:"home"`

	// Origins are where the project's app runs.
	Origins    []string           `json:"origins"`
	AllowHosts []string           `json:"allow_hosts"`
	CodePaths  []string           `json:"code_paths"`
	DataPaths  []string           `json:"data_paths"`
	Match      client.MatchRules  `json:"match"`
	Redact     client.RedactRules `json:"redact"`
	// ClientCertificates name their files from the config file's folder.
	ClientCertificates []Certificate `json:"client_certificates"`
	// ServeCommand starts the app's own server, in the file's folder.
	ServeCommand string `json:"serve_command"`
	ServeTimeout string `json:"serve_timeout"`

	Listen     string `json:"listen"`
	PublicURL  string `json:"public_url"`
	Chromium   string `json:"chromium"`
	Sandbox    string `json:"sandbox"`
	Workers    int    `json:"workers"`
	RunTimeout string `json:"run_timeout"`
	StageIdle  string `json:"stage_idle"`
	MaxStages  int    `json:"max_stages"`
	LogLevel   string `json:"log_level"`
	SecretKey  string `json:"-"`
	S3         S3     `json:"s3"`
	NATSURL    string `json:"nats_url"`

	Role           string `json:"role"`
	NATSReplicas   int    `json:"nats_replicas"`
	QueueLength    int    `json:"queue_length"`
	RequestRate    int    `json:"request_rate"`
	MaxAttempts    int    `json:"max_attempts"`
	RunMemoryMB    int    `json:"run_memory_mb"`
	JobsPerBrowser int    `json:"jobs_per_browser"`
	KeepRuns       int    `json:"keep_runs"`
	RunRetention   string `json:"run_retention"`
}

// S3 names a store in place of the embedded one.
type S3 struct {
	Endpoint  string `json:"endpoint"`
	Bucket    string `json:"bucket"`
	Region    string `json:"region"`
	AccessKey string `json:"-"`
	SecretKey string `json:"-"`
}

// Load reads file, or else REPROBOX_CONFIG, or else the nearest [FileName];
// then the environment, in which an empty variable counts as unset.
func Load(workDir, file string, getenv func(string) string) (Config, error) {
	c := Config{Listen: "127.0.0.1:8420", Sandbox: "auto"}
	if c.File = absolute(workDir, cmp.Or(file, getenv("REPROBOX_CONFIG"))); c.File == "" {
		c.File = nearest(workDir)
	}
	if c.File != "" {
		if err := c.readFile(); err != nil {
			return c, err
		}
	}
	for _, s := range c.settings() {
		text := getenv(s.variable)
		if s.variable == "" || text == "" {
			continue
		}
		if err := s.set(text); err != nil {
			return c, fmt.Errorf("%s: %w", s.variable, err)
		}
	}
	c.anchor(workDir)
	if c.Home == "" {
		c.Home = defaultHome(getenv)
	}
	return c, nil
}

func (c *Config) readFile() error {
	data, err := os.ReadFile(c.File)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: no such config file; `reprobox init --url URL` writes one", c.File)
	} else if err != nil {
		return err
	}
	doc, err := jsonc.Decode(data, c)
	if err != nil {
		return fmt.Errorf("%s:%w", c.File, err)
	}
	for _, s := range c.settings() {
		if s.check == nil || s.field == "" || !doc.Has(s.field) {
			continue
		}
		if err := s.check(); err != nil {
			return fmt.Errorf("%s:%s: %s: %w", c.File, doc.Locate(s.field), s.field, err)
		}
	}
	c.anchor(filepath.Dir(c.File))
	return nil
}

// anchor makes relative paths count from dir. A bare program name stays, for PATH.
func (c *Config) anchor(dir string) {
	c.Home = absolute(dir, c.Home)
	if filepath.Base(c.Chromium) != c.Chromium {
		c.Chromium = absolute(dir, c.Chromium)
	}
}

func absolute(dir, path string) string {
	if len(path) > 1 && path[0] == '~' && os.IsPathSeparator(path[1]) {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, path[2:])
		}
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// nearest stops at a repository's root and at the user's home, so that a file
// which someone else left further up, in /tmp say, is not obeyed.
func nearest(dir string) string {
	const othersMayWrite = 0o002
	home, _ := os.UserHomeDir()
	for {
		path := filepath.Join(dir, FileName)
		if _, err := os.Stat(path); err == nil {
			return path
		}
		_, err := os.Lstat(filepath.Join(dir, ".git"))
		above := filepath.Dir(dir)
		if err == nil || dir == home || above == dir {
			return ""
		}
		if info, err := os.Stat(above); err != nil || info.Mode()&fs.ModeSticky != 0 && info.Mode()&othersMayWrite != 0 {
			return ""
		}
		dir = above
	}
}

// defaultHome is "" when the system has no folder for the user.
func defaultHome(getenv func(string) string) string {
	if data := cmp.Or(getenv("XDG_DATA_HOME"), getenv("LocalAppData")); filepath.IsAbs(data) {
		return filepath.Join(data, "reprobox")
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".local", "share", "reprobox")
}
