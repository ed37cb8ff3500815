"""Labelled pictures, from the folder formats that labelling tools export."""
