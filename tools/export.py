#!/usr/bin/env python3
"""See docs/training.md, or run this with --help."""

import sys

from edge.training.commands.export import main

if __name__ == "__main__":
    sys.exit(main())
