# Examples use the public API alone: b3solver_dep.

# The demo borrows the bench's command line and its Bullet world.
if features['bench'].allowed() and bullet_dep.found() and cairo_dep.found()
  subdir('demo')
endif

smallest_example = executable('smallest', 'smallest.c', dependencies: b3solver_dep)
game_loop_example = executable('game_loop', 'game_loop.c', dependencies: [b3solver_dep, opencl_dep])
if ode_dep.found()
  ode_example = executable('ode_world', 'ode_glue.c', 'ode_world.c',
    dependencies: [b3solver_dep, ode_dep],
  )
endif
if bullet3_dep.found()
  bullet3_pipeline_example = executable('bullet3_pipeline', 'bullet3_pipeline.cpp',
    dependencies: [b3solver_dep, bullet3_dep],
  )
endif
