// Package espidf holds the ESP-IDF component and the stock firmware, for the commands that build them.
package espidf

import "embed"

// Sources has the component without the engine, and the stock firmware's project in its folder firmware.
//
//go:embed CMakeLists.txt Kconfig idf_component.yml interpreter.lf.in include src
//go:embed firmware/CMakeLists.txt firmware/main firmware/partitions.csv firmware/sdkconfig.defaults*
var Sources embed.FS

// Chips are those that idf_component.yml lists.
var Chips = []string{"esp32", "esp32s3", "esp32c3", "esp32c6"}
