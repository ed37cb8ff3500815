"""Times the pipeline beside stock YOLOv4. The same as `classroom-edge benchmark`."""

import sys

from edge.commands.main import main

if __name__ == "__main__":
    sys.exit(main(["benchmark", *sys.argv[1:]]))
