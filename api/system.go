package api

import (
	"context"
	_ "embed"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
	"go.yaml.in/yaml/v3"

	"github.com/reprobox/reprobox/appliance/model"
)

//go:embed openapi.yaml
var specYAML []byte

var specJSON = sync.OnceValues(func() ([]byte, error) {
	var spec map[string]any
	if err := yaml.Unmarshal(specYAML, &spec); err != nil {
		return nil, err
	}
	return json.Marshal(spec)
})

func (handlers) GetHealth(c echo.Context) error {
	return c.JSON(http.StatusOK, model.Health{Status: "ok"})
}

func (h handlers) GetReadiness(c echo.Context) error {
	const patience = 15 * time.Second // A store that hangs is not ready.
	ctx, cancel := context.WithTimeout(contextOf(c), patience)
	defer cancel()
	return answer(c, http.StatusOK)(model.Health{Status: "ready"}, h.appliance.Health.Ready(ctx))
}

func (handlers) GetSpec(c echo.Context) error {
	spec, err := specJSON()
	if err != nil {
		return err
	}
	return c.JSONBlob(http.StatusOK, spec)
}

func (h handlers) Diagnose(c echo.Context) error {
	return c.JSON(http.StatusOK, h.appliance.Health.Diagnose(contextOf(c)))
}
