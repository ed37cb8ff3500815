"""The TensorRT back end. Imported only where TensorRT is used."""
