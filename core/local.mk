# Geometry, storage formats and site arithmetic, shared by host and device.
