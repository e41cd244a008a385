version: "2"
run:
  build-tags: [mage]
linters:
  default: standard
  exclusions:
    paths: [node_modules]
formatters:
  enable: [gofmt]
