# The public functions: argument checks and handles.
