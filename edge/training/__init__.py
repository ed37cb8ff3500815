"""Training, export and evaluation, for workstations. Needs Python 3.10 and the `training` extra."""
