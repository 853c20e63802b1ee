# Programs here are built only if features['bench'].allowed().
