demo_program = executable('b3solver-demo', 'main.cpp', 'renderer.cpp', 'site.cpp',
  dependencies: [harness_dep, bullet_world_dep, cairo_dep],
)
