# Both are "not found" without Bullet.
bullet_world_dep = dependency('', required: false)
stacks_dep = dependency('', required: false)

if bullet_dep.found()
  # For #include "adapter/world.hpp". It leaves the choice of b3solver library to the program.
  bullet_world_dep = declare_dependency(
    include_directories: include_directories('..'),
    dependencies: [bullet_dep, dependency('threads')],
  )
  stacks_dep = declare_dependency(
    link_with: static_library('stacks', 'stacks.cpp',
      include_directories: public_includes,
      dependencies: bullet_world_dep,
    ),
    dependencies: bullet_world_dep,
  )
endif
