# Turns scenes/*.xml into the table of src/scene/builtin.h. EMBEDDED_SCENES names the C file.
file(GLOB scene_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/scenes/*.xml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scene_files})

set(scene_rows "")
foreach(scene_file ${scene_files})
    get_filename_component(name ${scene_file} NAME_WE)
    file(SIZE ${scene_file} size)
    file(READ ${scene_file} bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
    string(APPEND scene_rows "    {\"${name}\", {(const uint8_t[]){${bytes}}, ${size}}},\n")
endforeach()

set(EMBEDDED_SCENES ${PROJECT_BINARY_DIR}/builtin_scenes.c)
file(CONFIGURE OUTPUT ${EMBEDDED_SCENES} CONTENT
     "#include \"scene/builtin.h\"\n\nconst BuiltinScene BUILTIN_SCENES[] = {\n${scene_rows}    {0}};\n")
