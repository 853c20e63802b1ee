# With clang, `ninja fuzzers` builds these, on a copy of the library that reports its coverage.
# The copy leaves out the vector kernels, which are built without the sanitizers.
if cc.get_id() == 'clang'
  fuzz_settings = library_settings + {
    'c_args': ['-fsanitize=fuzzer-no-link,address,undefined', '-fno-sanitize-recover=all', '-g'],
    'dependencies': needs_without_vectors,
    'build_by_default': false,
  }
  fuzz_library = static_library('fuzzed', library_sources, kwargs: fuzz_settings)
  fuzzers = []
  foreach name : ['fuzz_cache', 'fuzz_capture', 'fuzz_program']
    fuzzers += executable(name, name + '.c', 'fuzzing.c', '../trial/reseal.c',
      kwargs: fuzz_settings + {
        'include_directories': [internal_includes, include_directories('../trial')],
        'dependencies': [opencl_dep, scenes_dep],
      },
      link_with: fuzz_library,
      link_args: '-fsanitize=fuzzer,address,undefined',
    )
  endforeach
  alias_target('fuzzers', fuzzers)
endif
