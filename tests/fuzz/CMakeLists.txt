# One libFuzzer program a reader. They need Clang, and the library built with
# -fsanitize=fuzzer-no-link; docs/worlds.md has the commands.
foreach(reader map toml json csv table agent)
  add_executable(fuzz_${reader} fuzz_${reader}.cpp)
  target_link_libraries(fuzz_${reader} PRIVATE qtab)
  target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
endforeach()
