# The examples check their own results.
test('smallest example', find_program('check_smallest'),
  args: [smallest_example, files('../../examples/smallest.c'),
         meson.project_source_root() / 'README.md'],
  timeout: 300,
)
test('game loop example', game_loop_example, timeout: 300)
if has_grains
  test('grains example', find_program('check_grains'), args: grains_example, suite: 'slow', timeout: 300)
endif
if ode_dep.found()
  test('ODE example', ode_example, env: ['B3SOLVER_DEVICE=host'], suite: 'slow', timeout: 300)
endif
if bullet3_dep.found()
  test('Bullet3 pipeline example', bullet3_pipeline_example, suite: 'slow', timeout: 300)
endif
