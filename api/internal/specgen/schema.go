package main

import (
	"fmt"
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

const modelDir = "appliance/model"

// plain holds the schemas of the types that this module does not declare.
var plain = map[string]string{
	"string":          "type: string",
	"bool":            "type: boolean",
	"int":             "type: integer",
	"int64":           "type: integer, format: int64",
	"float64":         "type: number",
	"any":             "nullable: true",
	"[]byte":          "type: string, format: byte",
	"json.RawMessage": "nullable: true",
	"time.Time":       "type: string, format: date-time",
	"http.Header":     "type: object, additionalProperties: {type: array, items: {type: string}}",
}

type generator struct {
	packages map[string]*goPackage
	// schemas holds the YAML of each schema, by name.
	schemas map[string]string
}

func (g *generator) addByName(name string) error {
	p, err := g.load(modelDir)
	if err != nil {
		return err
	}
	var expr ast.Expr = ast.NewIdent(name)
	if pkg, typeName, qualified := strings.Cut(name, "."); qualified {
		expr = &ast.SelectorExpr{X: ast.NewIdent(pkg), Sel: ast.NewIdent(typeName)}
	}
	_, err = g.inline(p, expr)
	return err
}

// resolve finds the declaration that a name in p stands for.
func (g *generator) resolve(p *goPackage, expr ast.Expr) (*goPackage, *ast.TypeSpec, error) {
	name := types.ExprString(expr)
	if pkg, typeName, qualified := strings.Cut(name, "."); qualified && p.imports[pkg] != "" {
		other, err := g.load(p.imports[pkg])
		if err != nil {
			return nil, nil, err
		}
		p, name = other, typeName
	}
	spec := p.types[name]
	if spec == nil {
		return nil, nil, fmt.Errorf("no schema for the type %s in %s", name, p.dir)
	}
	return p, spec, nil
}

// inline returns the keys of a type's schema in flow style, and adds the named
// types that it uses.
func (g *generator) inline(p *goPackage, expr ast.Expr) (string, error) {
	if schema, ok := plain[types.ExprString(expr)]; ok {
		return schema, nil
	}
	switch expr := expr.(type) {
	case *ast.StarExpr:
		return g.inline(p, expr.X)
	case *ast.ArrayType:
		items, err := g.inline(p, expr.Elt)
		return "type: array, items: {" + items + "}", err
	case *ast.MapType:
		values, err := g.inline(p, expr.Value)
		return "type: object, additionalProperties: {" + values + "}", err
	}
	p, spec, err := g.resolve(p, expr)
	if err != nil {
		return "", err
	}
	name := strings.TrimPrefix(p.name()+"."+spec.Name.Name, "model.")
	if _, seen := g.schemas[name]; !seen {
		g.schemas[name] = "" // A type may refer to itself.
		if g.schemas[name], err = g.define(p, spec); err != nil {
			return "", err
		}
	}
	return `$ref: "#/components/schemas/` + name + `"`, nil
}

func (g *generator) define(p *goPackage, spec *ast.TypeSpec) (string, error) {
	lines := []string{"x-go-type: " + p.name() + "." + spec.Name.Name, "x-go-type-import: {path: " + module + p.dir + "}"}
	if spec.Doc != nil {
		lines = append(lines, description(spec.Doc))
	}
	if fields, ok := spec.Type.(*ast.StructType); ok {
		var o object
		if err := g.addFields(&o, p, fields); err != nil {
			return "", fmt.Errorf("%s: %w", spec.Name.Name, err)
		}
		lines = append(lines, "type: object")
		if len(o.required) > 0 {
			lines = append(lines, "required: ["+strings.Join(o.required, ", ")+"]")
		}
		lines = append(append(lines, "properties:"), o.properties...)
	} else {
		schema, err := g.inline(p, spec.Type)
		if err != nil {
			return "", err
		}
		if values := p.enums[spec.Name.Name]; values != nil {
			schema += ", enum: [" + strings.Join(values, ", ") + "]"
		}
		lines = append(lines, "allOf: [{"+schema+"}]")
	}
	return "      " + strings.Join(lines, "\n      ") + "\n", nil
}

type object struct{ required, properties []string }

func (g *generator) addFields(o *object, p *goPackage, fields *ast.StructType) error {
	for _, field := range fields.Fields.List {
		var tag string
		if field.Tag != nil {
			tag = reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json")
		}
		name, options, _ := strings.Cut(tag, ",")
		var err error
		switch {
		case len(field.Names) == 0 && name == "":
			err = g.addEmbedded(o, p, field.Type)
		case name == "-" || len(field.Names) > 0 && !field.Names[0].IsExported():
		case name == "":
			err = fmt.Errorf("the field %s has no json tag", field.Names[0])
		default:
			err = g.addProperty(o, p, field, name, !strings.Contains(options, "omit"))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (g *generator) addEmbedded(o *object, p *goPackage, expr ast.Expr) error {
	p, spec, err := g.resolve(p, expr)
	if err != nil {
		return err
	}
	fields, ok := spec.Type.(*ast.StructType)
	if !ok {
		return fmt.Errorf("the embedded %s is not a struct", spec.Name.Name)
	}
	return g.addFields(o, p, fields)
}

func (g *generator) addProperty(o *object, p *goPackage, field *ast.Field, name string, required bool) error {
	schema, err := g.inline(p, field.Type)
	if err != nil {
		return err
	}
	if field.Doc != nil {
		if strings.HasPrefix(schema, "$ref") {
			schema = "allOf: [{" + schema + "}]" // OpenAPI 3.0 ignores the siblings of a reference.
		}
		schema += ", " + description(field.Doc)
	}
	name = strconv.Quote(name)
	if required {
		o.required = append(o.required, name)
	}
	// A field hides that of a struct which is embedded before it.
	o.properties = slices.DeleteFunc(o.properties, func(line string) bool { return strings.HasPrefix(line, "  "+name+":") })
	o.properties = append(o.properties, "  "+name+": {"+schema+"}")
	return nil
}

func description(doc *ast.CommentGroup) string {
	return "description: " + strconv.Quote(strings.Join(strings.Fields(doc.Text()), " "))
}
