package intercept

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/iotest"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/cardstore/card"
)

func TestABodyThatCannotBeReadIsTold(t *testing.T) {
	told := make(chan error, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		held := Hold(Call{Writer: w, Request: r})
		held.Send(&Head{Status: http.StatusOK}, answer.Part{Size: 1, Ending: card.EndComplete, Open: func() (io.ReadCloser, error) {
			return io.NopCloser(iotest.ErrReader(io.ErrUnexpectedEOF)), nil
		}}, io.Discard, func(err error) { told <- err })
		held.Serve()
	}))
	defer server.Close()
	if response, err := server.Client().Get(server.URL); err == nil {
		_ = response.Body.Close()
		t.Error("the answer looks whole")
	}
	if len(told) != 1 {
		t.Error("nobody was told")
	}
}
