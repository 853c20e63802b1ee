test('stringify', find_program('test_stringify'),
  args: [stringify, meson.get_compiler('c', native: true).cmd_array()],
)
