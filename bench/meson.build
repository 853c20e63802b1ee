subdir('scenes')
subdir('stacks')

# Programs here are built only if features['bench'].allowed().
