#!/bin/sh
# Makes a board's fork of Kiln's engine in the working directory, and records how it differs.
set -e
example=$(dirname "$0")

# romgen writes the generated folder again from the rest, so its changes need no record.
kiln fork init vendor/kiln --ignore /generated

cp "$example/tables/board.c" vendor/kiln/tables/
cp "$example/builtins/board.c" vendor/kiln/builtins/
kiln fork record board-revision --reason "Apps choose their pin map by the board's revision." \
  --upstream "not offered: it is for this board alone" --until "revision 2 is out of service"

header=vendor/kiln/include/kiln.h
sed 's/^#define JS_MAX_HEAP_SIZE .*/#define JS_MAX_HEAP_SIZE (256 * 1024)/' $header >kiln.h.new
mv kiln.h.new $header
kiln fork record small-heap include/kiln.h --reason "A larger heap would starve the Wi-Fi driver." \
  --until "the board has PSRAM"

kiln romgen --engine vendor/kiln
kiln fork audit
