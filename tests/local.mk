# Check suites and the reference that they compare with.
