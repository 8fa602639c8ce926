"""What every package needs: errors, files, text, devices, threads and the kernels' cache."""
