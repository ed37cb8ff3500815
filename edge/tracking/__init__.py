"""Follows people from frame to frame, without knowing who they are."""
