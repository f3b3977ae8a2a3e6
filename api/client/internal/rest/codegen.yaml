package: rest
output: client/internal/rest/rest.gen.go
generate: {client: true, models: true}
output-options:
  prefer-skip-optional-pointer: true
  # These are WebSockets, or are for other clients than this one.
  exclude-operation-ids: [getHealth, getSpec, getMetrics, openTunnel, connectProxy, getRecorder, createRecording, saveRecording, discardRecording]
  user-templates:
    client.tmpl: client/internal/rest/client.tmpl
    # A template that writes nothing would not replace the generator's own.
    typedef.tmpl: "// Schemas are the types of package model.\n\n"
    request-bodies.tmpl: "// Bodies are those types too.\n\n"
    param-types.tmpl: "// A query's type stands by its operation.\n\n"
    client-with-responses.tmpl: "// Package client decodes the answers.\n"
