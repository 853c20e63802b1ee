subdir('scenes')

# Programs here are built only if features['bench'].allowed().
