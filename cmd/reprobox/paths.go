package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/reprobox/reprobox/cardstore/scratch"
)

// path makes a user's path absolute. An empty one stays empty.
func (c *cli) path(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(c.workDir, name)
}

// shortPath is a path as the user would type it.
func (c *cli) shortPath(name string) string {
	if relative, err := filepath.Rel(c.workDir, name); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return name
}

func (c *cli) isFolder(ref string) bool {
	info, err := os.Stat(c.path(ref))
	return err == nil && info.IsDir()
}

// program leaves a bare name to PATH, and makes any other absolute.
func (c *cli) program(name string) string {
	if strings.ContainsAny(name, `/\`) {
		return c.path(name)
	}
	return name
}

// tempDir is private, and lasts until the command ends.
func (c *cli) tempDir() (string, error) {
	dir, err := scratch.NewDir("command")
	if err != nil {
		return "", err
	}
	c.atExit(dir.Remove)
	return dir.Path, nil
}
