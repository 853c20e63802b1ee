# Each test is a cmocka program; support/support.h lists the environment that they share.
# Those in the suite 'oclgrind' also run under that simulator, with B3SOLVER_TEST_SMALL set.
# Those in the suite 'slow' are left out of CI's run under sanitizers.
test_support_dep = declare_dependency(
  link_with: static_library('test_support', 'support/support.c',
    dependencies: [b3solver_internal_dep, cmocka_dep],
  ),
  include_directories: 'support',
  dependencies: [b3solver_internal_dep, cmocka_dep],
)

# Thousands of small steps are quicker on one of the driver's threads. The pipeline's tests have
# several.
one_driver_thread = {'POCL_MAX_PTHREAD_COUNT': '1', 'OMP_NUM_THREADS': '1'}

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
