project('b3solver', 'c',
  version: '1.1.0',
  license: 'Zlib',
  meson_version: '>= 0.63.0',
  default_options: [
    'buildtype=release',
    'c_std=c11',
    'cpp_std=c++11',
    'default_library=both',
    'warning_level=3',
  ],
)

cc = meson.get_compiler('c')

# Equal bits on the host and on devices need every fused multiply-add to be an explicit one.
common_args = ['-ffp-contract=off', '-fno-math-errno', '-Wshadow', '-Wformat=2', '-Wundef', '-Wvla']
add_project_arguments(
  cc.get_supported_arguments(common_args, '-Wstrict-prototypes', '-Wmissing-prototypes'),
  language: 'c',
)

m_dep = cc.find_library('m', required: false)
loads_opencl = get_option('opencl') == 'loaded' and host_machine.system() != 'darwin'
opencl_library = dependency('OpenCL', required: false)
if not opencl_library.found()
  opencl_library = cc.find_library('OpenCL', has_headers: 'CL/cl.h', required: not loads_opencl)
endif
opencl_dep = declare_dependency(
  dependencies: opencl_library,
  compile_args: '-DCL_TARGET_OPENCL_VERSION=120',
)

# A subproject builds the library alone, unless more is asked for by name.
features = {}
foreach name : ['tests', 'bench', 'examples', 'bullet', 'cairo', 'ode']
  features += {name: get_option(name).disable_auto_if(meson.is_subproject()).require(
    opencl_library.found() or name == 'tests',
    error_message: 'these programs link OpenCL themselves')}
endforeach

cmocka_dep = dependency('cmocka', required: features['tests'])
cairo_dep = dependency('cairo', required: features['cairo'], include_type: 'system')
ode_dep = dependency('ode', required: features['ode'], include_type: 'system')
bullet_dep = dependency('', required: false)
if add_languages('cpp', required: features['bullet'], native: false)
  cpp = meson.get_compiler('cpp')
  add_project_arguments(cpp.get_supported_arguments(common_args), language: 'cpp')
  bullet_dep = dependency('bullet', required: features['bullet'], include_type: 'system')
endif

# Bullet's OpenCL libraries are in no pkg-config file, and not every distribution builds them.
bullet3_dep = dependency('', required: false)
if bullet_dep.found()
  bullet3_libraries = []
  bullet3_complete = true
  foreach name : ['Bullet3OpenCL_clew', 'Bullet3Dynamics', 'Bullet3Collision', 'Bullet3Common']
    bullet3_libraries += cpp.find_library(name, required: false)
    bullet3_complete = bullet3_complete and bullet3_libraries[-1].found()
  endforeach
  if bullet3_complete
    bullet3_dep = declare_dependency(dependencies: [bullet3_libraries, bullet_dep, opencl_dep])
  endif
endif

subdir('tools')
subdir('src')
if not meson.is_subproject()
  subdir('packaging')
endif
if not meson.is_subproject() or features['bench'].allowed() or cmocka_dep.found()
  subdir('bench') # the tests share its scenes
  subdir('tests/drivers')
endif
if features['examples'].allowed()
  subdir('examples')
endif
if cmocka_dep.found()
  subdir('tests')
endif
