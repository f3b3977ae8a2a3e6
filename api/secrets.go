package api

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

func (h handlers) ListCredentials(c echo.Context) error {
	return answer(c, http.StatusOK)(h.appliance.Credentials(contextOf(c)))
}

func (h handlers) SetCredential(c echo.Context, name string) error {
	return callOn(c, http.StatusOK, name, h.appliance.SetCredential)
}

func (h handlers) DeleteCredential(c echo.Context, name string) error {
	return noContent(c, h.appliance.DeleteCredential(contextOf(c), name))
}

func (h handlers) ListProfiles(c echo.Context) error {
	return answer(c, http.StatusOK)(h.appliance.Profiles(contextOf(c)))
}

func (h handlers) DeleteProfile(c echo.Context, name string) error {
	return noContent(c, h.appliance.DeleteProfile(contextOf(c), name))
}
