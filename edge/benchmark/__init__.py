"""Times the pipeline beside stock YOLOv4. docs/speed.md has the method and the figures."""
