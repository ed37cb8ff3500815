"""Scores a model folder on labelled rooms, through the pipeline that the box runs."""
