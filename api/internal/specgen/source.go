package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

const module = "github.com/reprobox/reprobox/"

// goPackage holds the type declarations of one of this module's packages.
type goPackage struct {
	dir     string
	types   map[string]*ast.TypeSpec
	enums   map[string][]string
	imports map[string]string
}

func (p *goPackage) name() string { return path.Base(p.dir) }

func (g *generator) load(dir string) (*goPackage, error) {
	if p := g.packages[dir]; p != nil {
		return p, nil
	}
	p := &goPackage{dir: dir, types: map[string]*ast.TypeSpec{}, enums: map[string][]string{}, imports: map[string]string{}}
	names, err := filepath.Glob(filepath.Join(moduleRoot, dir, "*.go"))
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.GenDecl); ok {
				p.note(decl)
			}
		}
	}
	g.packages[dir] = p
	return p, nil
}

func (p *goPackage) note(decl *ast.GenDecl) {
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.ImportSpec:
			imported, _ := strconv.Unquote(spec.Path.Value)
			if dir, ours := strings.CutPrefix(imported, module); ours {
				p.imports[path.Base(dir)] = dir
			}
		case *ast.TypeSpec:
			if spec.Doc == nil && len(decl.Specs) == 1 {
				spec.Doc = decl.Doc
			}
			p.types[spec.Name.Name] = spec
		case *ast.ValueSpec:
			kind, typed := spec.Type.(*ast.Ident)
			if decl.Tok != token.CONST || !typed || len(spec.Values) != 1 {
				continue
			}
			if literal, ok := spec.Values[0].(*ast.BasicLit); ok && literal.Kind == token.STRING {
				p.enums[kind.Name] = append(p.enums[kind.Name], literal.Value)
			}
		}
	}
}
