harness_dep = declare_dependency(
  link_with: static_library('harness',
    'console.c',
    'flags.c',
    'opencl.c',
    'output.c',
    'primitives.c',
    'station.c',
    'timing.c',
    'workload.c',
    c_args: '-D_POSIX_C_SOURCE=200809L',
    dependencies: [scenes_dep, opencl_dep],
  ),
  # Threads, because that is where MinGW has clock_gettime.
  dependencies: [scenes_dep, opencl_dep, b3solver_dep, dependency('threads')],
)
