description: Runs signed JavaScript and TypeScript apps in place from flash, and serves the kiln command
license: MIT
targets:
  - esp32
  - esp32s3
  - esp32c3
  - esp32c6
  - linux
dependencies:
  idf: ">=5.5,<6.0"
