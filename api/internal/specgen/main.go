// Specgen rewrites the schemas at the end of openapi.yaml from the Go types
// that its paths refer to, so that each type is defined once, in Go. With
// -check it only reports whether they are up to date.
//
// A schema's name is a type of appliance/model (Stage), or a package and a type
// (evidence.Run). Comments become descriptions, constants become enums, and a
// field without omitempty or omitzero is required.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
)

const (
	specFile   = "openapi.yaml"
	moduleRoot = ".."
	marker     = "  # Everything below is written by `go generate ./api` from the Go types.\n"
)

var reference = regexp.MustCompile(`#/components/schemas/([\w.]+)`)

func main() {
	check := flag.Bool("check", false, "fail when the schemas are out of date")
	flag.Parse()
	if err := run(*check); err != nil {
		fmt.Fprintln(os.Stderr, "specgen:", err)
		os.Exit(1)
	}
}

func run(check bool) error {
	old, err := os.ReadFile(specFile)
	if err != nil {
		return err
	}
	head, _, found := bytes.Cut(old, []byte(marker))
	if !found {
		return fmt.Errorf("%s lacks the line %q", specFile, marker)
	}
	g := generator{packages: map[string]*goPackage{}, schemas: map[string]string{}}
	for _, ref := range reference.FindAllSubmatch(head, -1) {
		if err := g.addByName(string(ref[1])); err != nil {
			return err
		}
	}
	spec := slices.Concat(head, []byte(marker+"  schemas:\n"))
	for _, name := range slices.Sorted(maps.Keys(g.schemas)) {
		spec = fmt.Appendf(spec, "    %s:\n%s", name, g.schemas[name])
	}
	if !check {
		return os.WriteFile(specFile, spec, 0o644)
	}
	if !bytes.Equal(spec, old) {
		return errors.New("a Go type changed since openapi.yaml was written; run `go generate ./api`")
	}
	return nil
}
