# Each test is a cmocka program; support/support.h lists the environment that they share.
# Those in the suite 'oclgrind' also run under that simulator, with B3SOLVER_TEST_SMALL set.
# Those in the suite 'slow' are left out of CI's run under sanitizers.
# Those in the suite 'twin' would only repeat another test if the device were the host.
# Long ones have a priority, so that none is left to run alone at the end.

# With no OpenCL to link, their own calls go through the table that the library fills.
support_needs = [
  b3solver_internal_dep,
  cmocka_dep,
  declare_dependency(compile_args: opencl_library.found() ? [] : '-DB3SOLVER_LOADS_OPENCL'),
]
test_support_dep = declare_dependency(
  link_with: static_library('test_support', 'support/support.c', dependencies: support_needs),
  include_directories: 'support',
  dependencies: support_needs,
)

# Thousands of small steps are quicker on one of the driver's threads. The pipeline's tests have
# several.
one_driver_thread = {'POCL_MAX_PTHREAD_COUNT': '1', 'OMP_NUM_THREADS': '1'}

# PoCL takes half a minute to compile a wide kernel, and would do so again for each size of group.
any_group_size = {'POCL_WORK_GROUP_SPECIALIZATION': '0'}
gpu_tuning = any_group_size + {'B3SOLVER_TEST_TUNING': 'gpu'}

# Under an emulator a solve takes about fifty times as long.
emulated = host_machine.cpu_family() != build_machine.cpu_family()

subdir('cl')
subdir('physics')
subdir('primitives')
subdir('tools')
if bullet_dep.found()
  subdir('bullet')
endif
subdir('bench')
subdir('bullet3')
if features['examples'].allowed()
  subdir('examples')
endif
subdir('trial')
subdir('pipeline')
subdir('engine')
subdir('cache')
subdir('capture')
subdir('fuzz')
subdir('robustness')
