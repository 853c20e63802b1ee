library_sources = files(
  'host/api/cache.c',
  'host/api/create.c',
  'host/api/library.c',
  'host/api/manifolds.c',
  'host/api/memory.c',
  'host/api/primitives.c',
  'host/api/report.c',
  'host/api/solve.c',
  'host/api/validate.c',
  'host/backend/buffer.c',
  'host/backend/commands.c',
  'host/backend/device.c',
  'host/backend/error.c',
  'host/backend/host_kernels.c',
  'host/backend/host_target.c',
  'host/backend/launcher.c',
  'host/backend/opencl_target.c',
  'host/backend/primitives/bounds.c',
  'host/backend/primitives/fill.c',
  'host/backend/primitives/scan.c',
  'host/backend/primitives/sort.c',
  'host/backend/primitives/split.c',
  'host/backend/program.c',
  'host/backend/program_store.c',
  'host/backend/runtime.c',
  'host/backend/staging.c',
  'host/backend/target.c',
  'host/backend/trace.c',
  'host/backend/tuning.c',
  'host/capture/capture.c',
  'host/capture/inspect.c',
  'host/capture/recorder.c',
  'host/capture/replay.c',
  'host/capture/snapshot.c',
  'host/pipeline/cache.c',
  'host/pipeline/check.c',
  'host/pipeline/compare.c',
  'host/pipeline/job.c',
  'host/pipeline/outcome.c',
  'host/pipeline/pipeline.c',
  'host/pipeline/plan.c',
  'host/pipeline/plan_memory.c',
  'host/pipeline/schedule.c',
  'host/pipeline/slices.c',
  'host/pipeline/step.c',
  'host/pipeline/teams.c',
  'host/storage/checksum.c',
  'host/storage/container.c',
  'host/storage/file.c',
  'host/support/allocator.c',
  'host/support/clock.c',
  'host/support/diagnostics.c',
  'host/support/sized.c',
  'host/support/threads.c',
)

# The depfile names every file that program.cl includes, so editing any of them rebuilds this.
library_sources += custom_target('program_source',
  input: 'kernels/program.cl',
  output: 'program_source.c',
  depfile: 'program_source.d',
  command: [
    stringify, 'b3solver_program_source', meson.current_source_dir() / 'kernels', 'program.cl',
    '@OUTPUT@', '@DEPFILE@',
  ],
)

public_includes = include_directories('../include')
internal_includes = include_directories('host', 'kernels')
library_links = [opencl_library, m_dep]
library_needs = [opencl_dep, m_dep]
if loads_opencl
  library_sources += files('host/backend/loader.c')
  library_links = [m_dep]
  if host_machine.system() != 'windows'
    library_links += [dependency('dl'), dependency('threads')]
  endif
  library_needs = library_links + [
    opencl_dep.partial_dependency(compile_args: true, includes: true),
    declare_dependency(compile_args: '-DB3SOLVER_LOADS_OPENCL'),
  ]
endif
if host_machine.system() == 'windows'
  library_sources += files('host/storage/windows_files.c')
endif
openmp_dep = dependency('openmp', required: get_option('openmp'))
library_needs += openmp_dep
needs_without_vectors = library_needs

# The host's kernels are built again for each width of vector. GCC for Windows misaligns the stack
# for any wider than four.
vector_flags = {}
if get_option('vectors') and cc.get_argument_syntax() == 'gcc'
  if host_machine.cpu_family() == 'aarch64'
    vector_flags = {'4': []}
  elif host_machine.cpu_family() == 'x86_64' and cc.get_id() == 'gcc' and host_machine.system() == 'windows'
    vector_flags = {'4': ['-mfma', '-mprefer-vector-width=128']}
  elif host_machine.cpu_family() == 'x86_64'
    vector_flags = {
      '8': ['-mavx2', '-mfma'],
      '16': ['-mavx512dq', '-mavx512vl', '-mavx512bw', '-mfma'],
    }
  endif
endif
# Or GCC leaves a record of vectors in memory, and clears all of it at each visit.
keep_in_registers = cc.get_id() == 'gcc' ? '--param=sra-max-scalarization-size-Ospeed=32768' : []
vector_objects = []
foreach lanes, flags : vector_flags
  # Masks combine with & and |, which here stand for && and ||.
  vector_objects += static_library('kernels-' + lanes, 'host/backend/host_kernels.c',
    c_args: [flags, '-DLANES=' + lanes, '-Wno-parentheses', keep_in_registers],
    include_directories: [public_includes, internal_includes],
    dependencies: library_needs,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ).extract_all_objects(recursive: false)
  library_needs += declare_dependency(compile_args: '-DHOST_HAS_@0@_LANES'.format(lanes))
endforeach

library_settings = {
  'include_directories': [public_includes, internal_includes],
  'dependencies': library_needs,
  'gnu_symbol_visibility': 'hidden',
}

# The static library always exists: tests reach internal functions through it.
library_kind = get_option('default_library')
b3solver_static = static_library('b3solver', library_sources,
  kwargs: library_settings,
  objects: vector_objects,
  pic: true,
  install: library_kind != 'shared' and not meson.is_subproject(),
)
b3solver_library = b3solver_static

if library_kind == 'shared' or (library_kind == 'both' and not meson.is_subproject())
  # Only a DLL needs objects of its own, since its exports are marked at compile time.
  is_dll = host_machine.system() in ['windows', 'cygwin']
  b3solver_library = shared_library('b3solver', is_dll ? library_sources : [],
    kwargs: library_settings,
    objects: [vector_objects, is_dll ? [] : b3solver_static.extract_all_objects(recursive: false)],
    c_args: '-DB3SOLVER_BUILDING_SHARED',
    version: meson.project_version(),
    install: true,
  )
endif

# What users get: the public API, and OpenCL with its version left to them.
b3solver_dep = declare_dependency(
  link_with: b3solver_library,
  include_directories: public_includes,
  dependencies: library_links,
)
meson.override_dependency('b3solver', b3solver_dep)

b3solver_internal_dep = declare_dependency(
  link_with: b3solver_static,
  include_directories: [public_includes, internal_includes],
  dependencies: [opencl_dep, library_links],
)
