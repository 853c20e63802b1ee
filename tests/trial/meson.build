trial_needs = [test_support_dep, scenes_dep]
trial_dep = declare_dependency(
  link_with: static_library('trial', 'reseal.c', 'trial.c', dependencies: trial_needs),
  include_directories: '.',
  dependencies: trial_needs,
)
