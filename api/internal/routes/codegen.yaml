package: routes
output: internal/routes/routes.gen.go
generate: {echo-server: true, models: true}
output-options: {prefer-skip-optional-pointer: true}
