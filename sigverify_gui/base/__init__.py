"""What every package needs: array types, errors, progress, compiled kernels and shipped files."""
