package client

import (
	"net/http"
	"strconv"
	"time"

	"github.com/reprobox/reprobox/appliance/model"
)

// mostPauses is how often one request waits for the limit request_rate before it fails.
const mostPauses = 5

// Do sends a request again, after the pause that it was told, when it came
// too fast. Such a request has not been acted on.
func (d doer) Do(req *http.Request) (*http.Response, error) {
	for pauses := 0; ; pauses++ {
		res, retryAfter, err := d.send(req)
		repeatable := req.Body == nil || req.GetBody != nil
		if Code(err) != model.CodeRateLimited || !repeatable || pauses == mostPauses {
			return res, err
		}
		seconds, _ := strconv.Atoi(retryAfter)
		select {
		case <-time.After(time.Duration(max(seconds, 1)) * time.Second):
		case <-req.Context().Done():
			return nil, req.Context().Err()
		}
		req = req.Clone(req.Context())
		if req.GetBody != nil {
			if req.Body, err = req.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}
