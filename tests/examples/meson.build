# The examples check their own results.
test('smallest example', find_program('check_smallest'),
  args: [smallest_example, files('../../examples/smallest.c'),
         meson.project_source_root() / 'README.md'],
  timeout: 300,
)
test('game loop example', game_loop_example, timeout: 300)
if bullet3_dep.found()
  test('Bullet3 pipeline example', bullet3_pipeline_example, suite: 'slow', timeout: 300)
endif
