// Package routes is generated from openapi.yaml: the interface that the server
// implements, and the echo routes that call it.
package routes
