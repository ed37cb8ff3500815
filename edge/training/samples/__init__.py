"""Turns a few labelled rooms into an endless, varied stream of training samples."""
