tangle_dep = declare_dependency(
  link_with: static_library('tangle', 'tangle.c', dependencies: trial_dep),
  dependencies: trial_dep,
)

test('pipeline kernels', executable('test_kernels', 'test_kernels.c', dependencies: tangle_dep),
  suite: 'oclgrind',
  timeout: 600,
)

test_pipeline = executable('test_pipeline',
  'batch.c', 'cell_size.c', 'chains.c', 'check.c', 'exact_sum.c', 'fused.c', 'held.c',
  'islands.c', 'main.c', 'relay.c', 'same_bits.c', 'slices.c', 'trees.c', 'worlds.c',
  dependencies: tangle_dep,
)
test('pipeline', test_pipeline, args: emulated ? '*float_mode*' : [], priority: 1, timeout: 600)
test('pipeline, GPU tuning', test_pipeline,
  env: gpu_tuning,
  priority: 2,
  suite: ['slow', 'twin'],
  timeout: 600,
)
