# One task graph per file.
