// Package model holds what the appliance's operations take and return. The
// schemas of the REST API are generated from these types, their comments
// included. It is not for use outside reprobox: outside programs use the names
// that api/client gives these types.
package model

// Problem is an RFC 9457 problem document: why a request was refused.
type Problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	// Detail names what failed, why, and what to do.
	Detail string `json:"detail"`
	// Code is stable; docs/api.md lists the codes.
	Code string `json:"code"`
	// RequestID finds the request in the appliance's log.
	RequestID string `json:"request_id,omitempty"`
}

func (p *Problem) Error() string { return p.Detail }

// Created names what a request made.
type Created struct {
	ID string `json:"id"`
}
