test('cache', executable('test_cache', 'test_cache.c', dependencies: trial_dep),
  suite: 'oclgrind',
  timeout: 300,
)
