package: rest
output: client/internal/rest/rest.gen.go
generate: {client: true, models: true}
output-options:
  prefer-skip-optional-pointer: true
  user-templates:
    client-with-responses.tmpl: "// Package client decodes the answers.\n"
