# File formats, and the public functions that read and write them.
