project('consumer', 'c')
executable('consumer', 'main.c', dependencies: dependency('b3solver', version: '>= 1.0'))
