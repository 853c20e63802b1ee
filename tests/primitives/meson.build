test_primitives = executable('test_primitives', 'test_primitives.c', dependencies: test_support_dep)
test('primitives', test_primitives, suite: 'oclgrind', timeout: 300)
test('primitives, GPU tuning', test_primitives, env: gpu_tuning, timeout: 300)
test('primitives, groups of 4', test_primitives,
  env: gpu_tuning + {'B3SOLVER_TEST_MAX_GROUP_SIZE': '4'},
  suite: ['oclgrind', 'slow'],
  timeout: 300,
)
