package browser

import (
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
)

// takeDownload opens a finished download and removes its name. In a capture it may
// hold secrets, which must not stay on disk when the process is killed.
func (c *Context) takeDownload(id string) {
	file, err := os.Open(filepath.Join(c.Dir, id))
	if err != nil {
		return // Download says that it is missing.
	}
	_ = os.Remove(file.Name()) // Windows removes no open file; there it goes with the folder.
	c.mu.Lock()
	defer c.mu.Unlock()
	c.downloads[id] = file
}

// Download reads a file that the page saved, until the context is closed.
func (c *Context) Download(id string) (io.Reader, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	file := c.downloads[id]
	if file == nil {
		return nil, fmt.Errorf("the browser left no file in %s", c.Dir)
	}
	return io.NewSectionReader(file, 0, math.MaxInt64), nil
}

func (c *Context) closeDownloads() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, file := range c.downloads {
		_ = file.Close()
	}
	clear(c.downloads)
}
