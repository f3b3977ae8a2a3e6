package web

import (
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"
)

func (s *Site) linkPage(c echo.Context) error {
	holder := holderOf(c)
	return s.render(c, page{Template: "link", Title: titleOf(holder.Name), Data: holder.Share})
}

func (s *Site) linkFile(c echo.Context) error {
	file, summary, err := holderOf(c).File(c.Request().Context())
	if err != nil {
		return err
	}
	defer file.Close()
	header := c.Response().Header()
	header.Set(echo.HeaderContentLength, strconv.FormatInt(summary.Size, 10))
	header.Set(echo.HeaderContentDisposition, `attachment; filename="`+summary.ID[:12]+`.card"`)
	return c.Stream(http.StatusOK, "application/zip", file)
}
