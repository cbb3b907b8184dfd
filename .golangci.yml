version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gocognit
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-naming
        - name: indent-error-flow
        - name: receiver-naming
        - name: unreachable-code
        - name: var-naming
    forbidigo:
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$
          msg: the core reads no clock; time comes from the log
    # Imports point one way: cmd to consumer and internal, these to aggregate and client, those to events.
    depguard:
      rules:
        events:
          files: ["**/events/*.go", "!$test"]
          list-mode: lax
          allow: [github.com/gavel/gavel/events/wording]
          deny:
            - {pkg: github.com/gavel/gavel, desc: events is the bottom layer}
        core:
          files: ["**/aggregate/**", "!$test", "!**/policytest/**"]
          deny:
            - {pkg: github.com/gavel/gavel/client, desc: the core knows no driver}
            - {pkg: github.com/gavel/gavel/consumer, desc: the core knows no driver}
            - {pkg: github.com/gavel/gavel/internal, desc: the core knows no driver}
            - {pkg: github.com/nats-io, desc: the core does no I/O}
            - {pkg: os, desc: the core does no I/O}
            - {pkg: net, desc: the core does no I/O}
            - {pkg: log, desc: the core does no I/O}
            - {pkg: math/rand, desc: replay must give the same answer}
            - {pkg: crypto/rand, desc: replay must give the same answer}
        client:
          files: ["**/client/*.go", "!$test"]
          deny:
            - {pkg: github.com/gavel/gavel/aggregate, desc: a client needs only the events}
            - {pkg: github.com/gavel/gavel/consumer, desc: a client needs only the events}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {linters: [forbidigo], path-except: ^(aggregate|events)/}
      - {linters: [forbidigo, gocognit, unparam], path: _test\.go$}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/gavel/gavel]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  timeout: 10m
