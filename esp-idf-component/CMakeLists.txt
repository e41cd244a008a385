# The engine lies beside this folder in Kiln's repository, and within it in the copy that
# `kiln firmware component` writes. That copy may also have a folder `project`, with native modules,
# a baked app and that app's machine code.
set(engine "${CMAKE_CURRENT_LIST_DIR}/vendor-c")
if(NOT EXISTS "${engine}")
    get_filename_component(engine "${CMAKE_CURRENT_LIST_DIR}/../vendor-c" ABSOLUTE)
endif()
if(NOT EXISTS "${engine}/heat.cmake")
    message(FATAL_ERROR "Kiln's vendor-c folder is neither in nor beside ${CMAKE_CURRENT_LIST_DIR}. "
                        "`kiln firmware component FOLDER` writes a whole copy.")
endif()
include("${engine}/heat.cmake")

# Requirements are collected before there is a configuration, so they cannot follow it.
idf_build_get_property(target IDF_TARGET)
set(requirements esp_app_format esp_event esp_partition esp-tls mbedtls nvs_flash)
if(NOT target STREQUAL "linux")
    # `driver` brings every driver, for native modules too.
    list(APPEND requirements bootloader_support driver esp_adc esp_driver_usb_serial_jtag esp_netif
                             esp_timer esp_wifi lwip vfs)
endif()

if(NOT CMAKE_BUILD_EARLY_EXPANSION)
    file(GLOB engine_units CONFIGURE_DEPENDS RELATIVE "${engine}" "${engine}/*/*.c")
    # Only romgen reads the tables.
    list(FILTER engine_units EXCLUDE REGEX "^tables/")
    list(TRANSFORM engine_units PREPEND "${engine}/" OUTPUT_VARIABLE engine_sources)
    file(GLOB_RECURSE project_sources CONFIGURE_DEPENDS "project/*.c")

    file(GLOB platform_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_LIST_DIR}" "src/*.c")
    if(target STREQUAL "linux")
        list(FILTER platform_sources EXCLUDE REGEX "^src/(chip|io_)")
    else()
        list(FILTER platform_sources EXCLUDE REGEX "^src/linux")
    endif()
    if(CONFIG_KILN_INTERPRETER_IN_IRAM)
        # The fragment names the component, whose folder may have any name. ESP-IDF splits its path at
        # spaces, which a relative one is less likely to have.
        configure_file(interpreter.lf.in interpreter.lf @ONLY)
        file(RELATIVE_PATH fragments "${CMAKE_CURRENT_LIST_DIR}" "${CMAKE_CURRENT_BINARY_DIR}/interpreter.lf")
    endif()
    if(NOT CONFIG_KILN_IO)
        list(FILTER platform_sources EXCLUDE REGEX "^src/io")
    endif()
    if(NOT CONFIG_KILN_NETWORK)
        list(FILTER platform_sources EXCLUDE REGEX "^src/network")
    endif()
endif()

idf_component_register(
    SRCS ${platform_sources} ${engine_sources} ${project_sources}
    INCLUDE_DIRS include "${engine}/include"
    PRIV_REQUIRES ${requirements}
    LDFRAGMENTS ${fragments})

# JavaScript rounds after every operation. ESP-IDF turns jump tables off for the sake of interrupt
# handlers, of which the engine has none.
set(common_flags -ffp-contract=off -fjump-tables)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    list(APPEND common_flags -ftree-switch-conversion)
    if(CONFIG_IDF_TARGET_ARCH_RISCV)
        list(APPEND common_flags -malign-data=natural)
        list(APPEND KILN_COLD_FLAGS -msave-restore)
    endif()
else()
    foreach(heat HOT WARM COLD)
        list(FILTER KILN_${heat}_FLAGS EXCLUDE REGEX "^-f")
    endforeach()
endif()
foreach(unit IN LISTS engine_units)
    string(REGEX REPLACE "\\.c$" "" name "${unit}")
    set(heat COLD)
    if(name IN_LIST KILN_HOT_UNITS)
        set(heat HOT)
    elseif(name IN_LIST KILN_WARM_UNITS)
        set(heat WARM)
    endif()
    set_property(SOURCE "${engine}/${unit}" PROPERTY COMPILE_OPTIONS ${common_flags} ${KILN_${heat}_FLAGS})
endforeach()

if(project_sources)
    set_property(SOURCE ${project_sources} PROPERTY COMPILE_OPTIONS ${common_flags} ${KILN_HOT_FLAGS})
    set_property(SOURCE ${project_sources} "${engine}/generated/rom_generated.c"
                 PROPERTY INCLUDE_DIRECTORIES "${CMAKE_CURRENT_LIST_DIR}/project/native")
endif()
if(EXISTS "${CMAKE_CURRENT_LIST_DIR}/project/baked_generated.c")
    set_property(SOURCE src/firmware.c APPEND PROPERTY COMPILE_DEFINITIONS KILN_ESP_BAKED)
endif()
if(EXISTS "${CMAKE_CURRENT_LIST_DIR}/project/compiled_generated.c")
    set_property(SOURCE src/firmware.c APPEND PROPERTY COMPILE_DEFINITIONS KILN_ESP_COMPILED)
    set_property(SOURCE project/compiled_generated.c PROPERTY INCLUDE_DIRECTORIES "${engine}/engine")
endif()
if(target STREQUAL "linux")
    target_link_libraries(${COMPONENT_LIB} PRIVATE m)
endif()
