"""Counts postures in a classroom. Start reading at pipeline.py, then daemon.py."""

__version__ = "0.1.0"
