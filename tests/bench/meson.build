test('scenes', executable('test_scenes', 'test_scenes.c',
  dependencies: [test_support_dep, scenes_dep],
), timeout: 300)

test('bench outputs', executable('test_outputs',
  'test_outputs.c', '../../bench/cli/files.c', '../../bench/harness/console.c',
  dependencies: [test_support_dep, scenes_dep],
))

python = find_program('python3', required: false)
if features['bench'].allowed() and python.found()
  test('bench command line', python,
    args: [files('test_cli.py'), bench_program, bullet3_dep.found() ? compare_program : []],
    timeout: 300,
  )
endif
