// Package rest is generated from openapi.yaml: one HTTP request for each operation.
package rest
