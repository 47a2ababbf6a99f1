# Most of a small file's compile time goes to the headers and templates that all files share. So the C++ files of one
# folder are compiled as one, and must not repeat a private name. A file that Highway includes again for each
# instruction set stays alone.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "^/.*\\.cpp$")
  foreach(source IN LISTS sources)
    file(STRINGS ${source} repeats REGEX "hwy/foreach_target.h")
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    if(NOT repeats)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
