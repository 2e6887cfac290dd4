version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, nilerr, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
    rules:
      # cgo's generated pointer checks compare 0 with 0.
      - {path: 'cuda/|hostdevice/|^client/', linters: [gocritic], text: dupSubExpr}
formatters:
  enable: [gofmt]
