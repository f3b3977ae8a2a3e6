package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

var shardFlag = regexp.MustCompile(`^(\d{1,6})/(\d{1,6})$`)

// expandFolders puts the card files under each folder in its place, in the order of their paths.
func expandFolders(c *cli, refs []string) ([]string, error) {
	var expanded []string
	for _, ref := range refs {
		if info, err := os.Stat(c.path(ref)); err != nil || !info.IsDir() {
			expanded = append(expanded, ref)
			continue
		}
		before := len(expanded)
		err := fs.WalkDir(os.DirFS(c.path(ref)), ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || name == ".":
				return err
			case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
				return fs.SkipDir
			case !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && strings.EqualFold(filepath.Ext(name), ".card"):
				expanded = append(expanded, filepath.Join(ref, name))
			}
			return nil
		})
		if err != nil {
			return nil, badInput("the folder %s cannot be read: %w", ref, err)
		}
		if len(expanded) == before {
			return nil, badInput("the folder %s holds no .card file; name a folder of cards, or use --app for a build", ref)
		}
	}
	return expanded, nil
}

// shardOf deals refs out in turn, and returns the share that a --shard names.
func shardOf(refs []string, shard string) ([]string, error) {
	if shard == "" {
		return refs, nil
	}
	var index, count int
	if parts := shardFlag.FindStringSubmatch(shard); parts != nil {
		index, _ = strconv.Atoi(parts[1]) // The expression lets only digits through.
		count, _ = strconv.Atoi(parts[2])
	}
	if index < 1 || index > count {
		return nil, badInput("--shard %q: write i/n with i from 1 to n, such as 2/4", shard)
	}
	var share []string
	for i := index - 1; i < len(refs); i += count {
		share = append(share, refs[i])
	}
	return share, nil
}
