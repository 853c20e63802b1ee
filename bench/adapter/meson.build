executable('b3solver-vs-bullet2', 'timing.cpp', dependencies: [harness_dep, bullet_world_dep])
