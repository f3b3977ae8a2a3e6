package client

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"
)

const (
	module      = "github.com/reprobox/reprobox/"
	surfaceFile = "testdata/surface.txt"
)

var update = flag.Bool("update", false, "add what is new to "+surfaceFile+", as a release does")

// surface is all that an outside program can use, a line each.
type surface struct {
	t     *testing.T
	lines map[string]bool
	seen  map[*types.TypeName]bool
}

func TestNothingThatWasReleasedIsTakenBack(t *testing.T) {
	s := surface{t, map[string]bool{}, map[*types.TypeName]bool{}}
	for _, pkg := range load(t, module+"api/client", module+"cardstore/card") {
		for _, name := range pkg.Scope().Names() {
			s.declare(pkg.Scope().Lookup(name))
		}
	}
	released, err := os.ReadFile(surfaceFile)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(released)) {
		if line = strings.TrimSpace(line); !s.lines[line] {
			t.Errorf("gone or changed: %s", line)
		}
	}
	if *update && !t.Failed() {
		if err := os.WriteFile(surfaceFile, []byte(strings.Join(slices.Sorted(maps.Keys(s.lines)), "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func load(t *testing.T, paths ...string) (packages []*types.Package) {
	listing, err := exec.Command("go", append([]string{"list", "-export", "-f", "{{.ImportPath}}\t{{.Export}}"}, paths...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), "\t")
		pkg, err := importer.ForCompiler(token.NewFileSet(), "gc", func(string) (io.ReadCloser, error) { return os.Open(file) }).Import(path)
		if err != nil {
			t.Fatal(err)
		}
		packages = append(packages, pkg)
	}
	return packages
}

func (s surface) add(format string, args ...any) {
	s.lines[strings.TrimSpace(fmt.Sprintf(format, args...))] = true
}

func (s surface) declare(object types.Object) {
	if !object.Exported() {
		return
	}
	name, kind := object.Pkg().Name()+"."+object.Name(), s.spell(object.Type())
	if constant, is := object.(*types.Const); is && strings.HasPrefix(constant.Val().ExactString(), `"`) {
		s.add("%s %s = %s", name, kind, constant.Val().ExactString())
	} else if name != kind {
		s.add("%s %s", name, kind)
	}
}

// spell writes a type without its parameters' names, and defines those of this module that it uses.
func (s surface) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		s.define(t)
		return types.TypeString(t, (*types.Package).Name)
	case *types.Pointer:
		return "*" + s.spell(t.Elem())
	case *types.Slice:
		return "[]" + s.spell(t.Elem())
	case *types.Map:
		return "map[" + s.spell(t.Key()) + "]" + s.spell(t.Elem())
	case *types.Signature:
		list := func(tuple *types.Tuple) (parts []string) {
			for v := range tuple.Variables() {
				parts = append(parts, s.spell(v.Type()))
			}
			return parts
		}
		params := list(t.Params())
		if last := len(params) - 1; t.Variadic() {
			params[last] = strings.Replace(params[last], "[]", "...", 1)
		}
		return fmt.Sprintf("func(%s) (%s)", strings.Join(params, ", "), strings.Join(list(t.Results()), ", "))
	default:
		return types.TypeString(t, (*types.Package).Name)
	}
}

func (s surface) define(named *types.Named) {
	object := named.Obj()
	if object.Pkg() == nil || !strings.HasPrefix(object.Pkg().Path(), module) || s.seen[object] {
		return
	}
	s.seen[object] = true
	name := object.Pkg().Name() + "." + object.Name()
	if strings.Contains(object.Pkg().Path(), "/internal/") {
		s.t.Errorf("the internal type %s is exposed; declare what outsiders need of it in appliance/model", name)
	}
	switch body := named.Underlying().(type) {
	case *types.Struct:
		s.add("%s struct", name)
		for i := range body.NumFields() {
			if field := body.Field(i); field.Exported() {
				key, _, _ := strings.Cut(reflect.StructTag(body.Tag(i)).Get("json"), ",")
				s.add("%s.%s %s %s", name, field.Name(), s.spell(field.Type()), key)
			}
		}
	case *types.Interface:
		// One line, since a new method breaks whoever implements it.
		var methods []string
		for method := range body.Methods() {
			methods = append(methods, method.Name()+" "+s.spell(method.Type()))
		}
		s.add("%s interface{%s}", name, strings.Join(methods, "; "))
	default:
		s.add("%s %s", name, s.spell(body))
	}
	for method := range named.Methods() {
		if method.Exported() {
			s.add("%s.%s %s", name, method.Name(), s.spell(method.Type()))
		}
	}
}
