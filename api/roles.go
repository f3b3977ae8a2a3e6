package api

import (
	"net/http"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"
	"go.yaml.in/yaml/v3"

	"github.com/reprobox/reprobox/appliance/model"
)

// specRoles holds each operation's x-role under "METHOD /route/:parameter".
var specRoles = sync.OnceValues(func() (map[string]model.Role, error) {
	var spec struct {
		Paths map[string]map[string]yaml.Node
	}
	if err := yaml.Unmarshal(specYAML, &spec); err != nil {
		return nil, err
	}
	roles, asRoute := map[string]model.Role{}, strings.NewReplacer("{", ":", "}", "")
	for path, item := range spec.Paths {
		for method, node := range item {
			var operation struct {
				Role model.Role `yaml:"x-role"`
			}
			if node.Kind == yaml.MappingNode {
				if err := node.Decode(&operation); err != nil {
					return nil, err
				}
				roles[strings.ToUpper(method)+" "+asRoute.Replace(path)] = operation.Role
			}
		}
	}
	return roles, nil
})

// roleFor is the role that a request takes. An operation that names none takes
// an admin. A page may be looked at with any role, and used with the role run.
func roleFor(r *http.Request, route string) (model.Role, error) {
	roles, err := specRoles()
	role, isOperation := roles[r.Method+" "+route]
	switch {
	case err != nil, isOperation && !role.Valid():
		return model.RoleAdmin, err
	case isOperation:
		return role, nil
	case (r.Method == http.MethodGet || r.Method == http.MethodHead) && r.Header.Get(echo.HeaderUpgrade) == "":
		return model.RoleRead, nil
	}
	return model.RoleRun, nil
}
