# How a firmware should weigh each unit's speed against its size. A unit that is not listed is cold.
# CMake includes this file and sources.go parses it, so it holds only plain lists.

# The paths that every program runs, and inner loops that -Os makes slower.
set(KILN_HOT_UNITS engine/interpreter engine/cache engine/float engine/text
    engine/compiled_access engine/compiled_call)
set(KILN_HOT_FLAGS -O2)

# Short functions that programs call often. -Os keeps two optimisations that make this code larger.
set(KILN_WARM_UNITS
    engine/array engine/atoms engine/call engine/collector engine/concat engine/convert
    engine/coroutine engine/generator engine/iteration engine/keyed engine/keys engine/object
    engine/frozen_element engine/frozen_index engine/own_property engine/property engine/shape
    builtins/array_access builtins/collection builtins/collection_table builtins/json_parse
    builtins/json_stringify builtins/math builtins/regexp_match builtins/string_access
    builtins/string_search)
set(KILN_WARM_FLAGS -Os -fno-thread-jumps -fno-caller-saves)

# What runs rarely, or does much work in each call. Each flag saves a little more.
set(KILN_COLD_FLAGS
    -Os -fno-thread-jumps -fno-caller-saves -DKILN_COMPACT -fno-jump-tables
    -fno-move-loop-invariants -fno-reorder-functions -fno-guess-branch-probability
    -fno-partial-inlining -fno-if-conversion)
