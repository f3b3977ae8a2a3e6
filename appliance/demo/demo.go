// Package demo is a small plant shop with one real bug, for `reprobox demo` and
// for tests. It is not for use outside reprobox.
//
// The bug: the basket assumes that every coupon takes a percentage off. When
// the API answers with a fixed amount, totals.js throws and the total never
// arrives.
package demo

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"testing/fstest"
	"time"
)

// The shop's only account.
const (
	Email    = "sam@example.com"
	Password = "green-thumbs-42"
)

// The fix replaces BrokenLine in FixFile with FixedLine.
const (
	FixFile    = "totals.js"
	BrokenLine = "return Math.round(subtotal * coupon.percent.rate);"
	FixedLine  = "return coupon.percent ? Math.round(subtotal * coupon.percent.rate) : coupon.amount.cents;"
)

var (
	//go:embed shop
	embedded embed.FS
	//go:embed scenario.json
	scenario []byte
)

// Broken returns the shop's front end, with the bug.
func Broken() fs.FS {
	files, err := fs.Sub(embedded, "shop")
	if err != nil {
		panic(err)
	}
	return files
}

// Fixed returns the front end with the bug fixed. os.CopyFS writes it to a folder.
func Fixed() fs.FS {
	broken, fixed := Broken(), fstest.MapFS{}
	err := fs.WalkDir(broken, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(broken, name)
		if name == FixFile {
			data = bytes.Replace(data, []byte(BrokenLine), []byte(FixedLine), 1)
		}
		fixed[name] = &fstest.MapFile{Data: data}
		return err
	})
	if err != nil {
		panic(err)
	}
	return fixed
}

// Scenario returns the scenario file that reproduces the bug in the shop at url.
func Scenario(url string) []byte {
	quoted, _ := json.Marshal(url) // a string always encodes
	return bytes.Replace(scenario, []byte(`"http://localhost/"`), quoted, 1)
}

// Shop is a running shop.
type Shop struct {
	// URL is the front page, with a trailing slash.
	URL    string
	server *http.Server
}

// Start serves the shop, with its bug, on a free loopback port.
func Start() (*Shop, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the demo shop: %w", err)
	}
	shop := &Shop{
		URL:    "http://" + listener.Addr().String() + "/",
		server: &http.Server{Handler: Handler(Broken()), ReadHeaderTimeout: 10 * time.Second},
	}
	go shop.server.Serve(listener) //nolint:errcheck // it ends with Close
	return shop, nil
}

// Close stops the shop and drops its connections. It may be called twice.
func (s *Shop) Close() error { return s.server.Close() }
