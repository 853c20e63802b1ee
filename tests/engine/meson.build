test('engine',
  executable('test_engine', 'counts.c', 'main.c', 'manifolds.c', 'persistence.c', 'statuses.c',
    include_directories: '../pipeline',
    dependencies: tangle_dep,
  ),
  suite: 'oclgrind',
  timeout: 300,
)
