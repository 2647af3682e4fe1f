"""What every package uses: errors, arrays, threads and progress."""
