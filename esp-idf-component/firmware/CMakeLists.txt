# The stock firmware. `kiln firmware build` builds a copy of it, and `idf.py build` works here too.
cmake_minimum_required(VERSION 3.16)

get_filename_component(kiln_folder "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
get_filename_component(kiln_component "${kiln_folder}" NAME)
set(EXTRA_COMPONENT_DIRS "${kiln_folder}")
set(COMPONENTS main ${kiln_component})
if(NOT "${IDF_TARGET}$ENV{IDF_TARGET}" MATCHES "linux")
    # Without it the options for PSRAM would be ignored.
    list(APPEND COMPONENTS esp_psram)
endif()

include($ENV{IDF_PATH}/tools/cmake/project.cmake)
project(kiln)
