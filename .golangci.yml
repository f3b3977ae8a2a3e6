version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point one way: cmd -> mcp -> api -> share -> appliance -> cardstore.
    # Tests may reach upwards, to start the real thing that they talk to.
    depguard:
      rules:
        card:
          files: ["${config-path}/cardstore/card/**", "!$test"]
          list-mode: lax
          allow: [github.com/reprobox/reprobox/cardstore/card, github.com/reprobox/reprobox/internal/textfile]
          deny:
            - { pkg: github.com/reprobox/reprobox/, desc: the card format imports nothing of ours }
        cardstore:
          files: ["${config-path}/cardstore/**", "!$test"]
          list-mode: lax
          allow: [github.com/reprobox/reprobox/cardstore, github.com/reprobox/reprobox/internal]
          deny: &upwards
            - { pkg: github.com/reprobox/reprobox, desc: "imports point one way: cmd, mcp, api, share, appliance, cardstore" }
        appliance:
          files: ["${config-path}/appliance/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/reprobox/reprobox/appliance
            - github.com/reprobox/reprobox/cardstore
            - github.com/reprobox/reprobox/internal
          deny: *upwards
        # Within the appliance, a run goes one way too.
        plan:
          files: ["${config-path}/appliance/internal/plan/**", "!$test"]
          deny:
            - { pkg: github.com/reprobox/reprobox/appliance/runner, desc: &oneway "a run goes one way: request, plan, play, evidence, store" }
            - { pkg: github.com/reprobox/reprobox/appliance/internal/play, desc: *oneway }
            - { pkg: github.com/reprobox/reprobox/appliance/runs, desc: *oneway }
        play:
          files: ["${config-path}/appliance/internal/play/**", "!$test"]
          deny:
            - { pkg: github.com/reprobox/reprobox/appliance/runner, desc: *oneway }
            - { pkg: github.com/reprobox/reprobox/appliance/runs, desc: *oneway }
            - { pkg: github.com/reprobox/reprobox/appliance/baselines, desc: *oneway }
        evidence:
          files: ["${config-path}/appliance/runs/**", "${config-path}/appliance/baselines/**", "${config-path}/appliance/cards/**", "!$test"]
          deny:
            - { pkg: github.com/reprobox/reprobox/appliance/runner, desc: *oneway }
            - { pkg: github.com/reprobox/reprobox/appliance/internal/play, desc: *oneway }
            - { pkg: github.com/reprobox/reprobox/appliance/internal/plan, desc: *oneway }
            - { pkg: github.com/reprobox/reprobox/appliance/internal/stage, desc: *oneway }
        share:
          files: ["${config-path}/share/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/reprobox/reprobox/share
            - github.com/reprobox/reprobox/appliance
            - github.com/reprobox/reprobox/cardstore
            - github.com/reprobox/reprobox/internal
          deny: *upwards
        api:
          files: ["${config-path}/api/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/reprobox/reprobox/api
            - github.com/reprobox/reprobox/share
            - github.com/reprobox/reprobox/appliance
            - github.com/reprobox/reprobox/cardstore
            - github.com/reprobox/reprobox/internal
          deny: *upwards
        mcp:
          files: ["${config-path}/mcp/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/reprobox/reprobox/mcp
            - github.com/reprobox/reprobox/api/client
            - github.com/reprobox/reprobox/internal
          deny:
            - { pkg: github.com/reprobox/reprobox, desc: the MCP adapter talks to api/client alone }
        schedule:
          files: ["${config-path}/appliance/internal/schedule/**"]
          deny:
            - { pkg: github.com/reprobox/reprobox/appliance/internal/browser, desc: &pure "the scheduler decides from events alone; replay joins it to the browser" }
            - { pkg: github.com/reprobox/reprobox/appliance/internal/intercept, desc: *pure }
            - { pkg: sync, desc: *pure }
        chromedp:
          files: ["$all", "!${config-path}/appliance/internal/browser/**", "!$test"]
          deny:
            - { pkg: github.com/chromedp, desc: only appliance/internal/browser speaks the DevTools protocol }
  exclusions:
    # Close, Flush, Remove and printing.
    presets: [std-error-handling]
    rules:
      # Each answer goes straight to decode, stream, readAll or discard, which close it.
      - { path: ^api/client/, linters: [bodyclose] }

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
