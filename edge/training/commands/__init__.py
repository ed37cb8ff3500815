"""The command lines behind tools/train.py, tools/export.py and tools/evaluate.py."""
