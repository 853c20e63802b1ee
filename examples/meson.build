# Examples use the public API alone: b3solver_dep.

# The demo and the grains borrow the bench's command line, and the demo its Bullet world.
if features['bench'].allowed() and bullet_dep.found() and cairo_dep.found()
  subdir('demo')
endif

has_grains = features['bench'].allowed() and cairo_dep.found()
if has_grains
  grains_source = custom_target('grains_source',
    input: 'grains.cl',
    output: 'grains_source.c',
    depfile: 'grains_source.d',
    command: [
      stringify, 'grains_source', meson.current_source_dir(), 'grains.cl', '@OUTPUT@', '@DEPFILE@',
    ],
  )
  grains_example = executable('grains', 'grains.c', 'grains_picture.c', grains_source,
    dependencies: [harness_dep, cairo_dep],
  )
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
