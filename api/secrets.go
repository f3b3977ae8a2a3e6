package api

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

func (h handlers) ListCredentials(c echo.Context) error {
	return answer(c, http.StatusOK)(h.appliance.Credentials.List(contextOf(c)))
}

func (h handlers) SetCredential(c echo.Context, name string) error {
	return callOn(c, http.StatusOK, name, h.appliance.Credentials.Set)
}

func (h handlers) DeleteCredential(c echo.Context, name string) error {
	return noContent(c, h.appliance.Credentials.Delete(contextOf(c), name))
}

func (h handlers) ListProfiles(c echo.Context) error {
	return answer(c, http.StatusOK)(h.appliance.Credentials.Profiles(contextOf(c)))
}

func (h handlers) DeleteProfile(c echo.Context, name string) error {
	return noContent(c, h.appliance.Credentials.DeleteProfile(contextOf(c), name))
}
