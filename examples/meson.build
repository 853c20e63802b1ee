# Examples use the public API alone: b3solver_dep.

# The demo borrows the bench's command line and its Bullet world.
if features['bench'].allowed() and bullet_dep.found() and cairo_dep.found()
  subdir('demo')
endif
