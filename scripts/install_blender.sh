#!/bin/sh
# Put Blender's Python module in an environment of its own, with the Python that it is built for.
# Prints the value for GESTICULATE_BLENDER.
#
#   export GESTICULATE_BLENDER="$(scripts/install_blender.sh ~/.cache/gesticulate-blender)"
exec python3 "$(dirname "$0")/tasks.py" blender "$@"
