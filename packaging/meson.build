install_subdir('../include/b3solver', install_dir: get_option('includedir'))

openmp_flags = openmp_dep.found() and cc.get_argument_syntax() == 'gcc' ? ['-fopenmp'] : []

# A linked OpenCL is public: callers make the queues and buffers that they pass.
import('pkgconfig').generate(b3solver_library,
  name: 'b3solver',
  description: 'Rigid-body contacts and joints, solved on any OpenCL device or on the host',
  libraries: [library_links, library_kind == 'static' ? openmp_flags : []],
  libraries_private: openmp_flags,
)

fs = import('fs')

# The CMake package finds its files relative to itself, so that an installed tree can be moved.
prefix = '${CMAKE_CURRENT_LIST_DIR}/../..'
foreach part : get_option('libdir').split('/')
  prefix += '/..'
endforeach
if fs.is_absolute(get_option('libdir'))
  prefix = get_option('prefix')
endif

shared_file = ''
import_file = ''
if library_kind != 'static'
  shared_directory = get_option(is_dll ? 'bindir' : 'libdir')
  shared_file = prefix / shared_directory / fs.name(b3solver_library.full_path())
  if is_dll
    import_name = cc.get_argument_syntax() == 'msvc' ? 'b3solver.lib' : 'libb3solver.dll.a'
    import_file = prefix / get_option('libdir') / import_name
  endif
endif

cmake_values = {
  'VERSION': meson.project_version(),
  'MAJOR': meson.project_version().split('.')[0],
  'POINTER_BYTES': cc.sizeof('void *'),
  'INCLUDE_DIRECTORY': prefix / get_option('includedir'),
  'SHARED_FILE': shared_file,
  'IMPORT_FILE': import_file,
  'STATIC_FILE': library_kind == 'shared' ? '' : prefix / get_option('libdir') / 'libb3solver.a',
  'LOADS_OPENCL': loads_opencl ? 'TRUE' : 'FALSE',
  'OPENMP_FLAG': ' '.join(openmp_flags),
  'MATH_LIBRARY': m_dep.found() ? 'm' : '',
}
foreach name : ['b3solver-config.cmake', 'b3solver-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    format: 'cmake@',
    configuration: cmake_values,
    install_dir: get_option('libdir') / 'cmake' / 'b3solver',
  )
endforeach
