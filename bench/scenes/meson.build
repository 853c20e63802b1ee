scenes_library = static_library('scenes',
  'balls.c',
  'bricks.c',
  'builder.c',
  'collide.c',
  'cubes.c',
  'follow.c',
  'jointed.c',
  'machines.c',
  'measure.c',
  'scenes.c',
  'spheres.c',
  'to_bullet3.c',
  include_directories: public_includes,
  dependencies: m_dep,
  build_by_default: false,
)

# Gives "scenes/scenes.h".
scenes_dep = declare_dependency(
  link_with: scenes_library,
  include_directories: [public_includes, include_directories('..')],
  dependencies: m_dep,
)
