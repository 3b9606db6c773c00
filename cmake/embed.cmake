# Writes a C file with a table of {name, {data, size}}, one row for each file that matches.
# NAME_PART is NAME, or NAME_WE to leave out extensions.
function(embed_files output)
    cmake_parse_arguments(PARSE_ARGV 1 EMBED "" "HEADER;TYPE;TABLE;NAME_PART" "FILES")
    file(GLOB files CONFIGURE_DEPENDS ${EMBED_FILES})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
    set(rows "")
    foreach(path ${files})
        get_filename_component(name ${path} ${EMBED_NAME_PART})
        file(SIZE ${path} size)
        file(READ ${path} bytes HEX)
        string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
        string(APPEND rows "    {\"${name}\", {(const uint8_t[]){${bytes}}, ${size}}},\n")
    endforeach()
    file(CONFIGURE OUTPUT ${output} CONTENT
         "#include \"${EMBED_HEADER}\"\n\nconst ${EMBED_TYPE} ${EMBED_TABLE}[] = {\n${rows}    {0}};\n")
endfunction()
