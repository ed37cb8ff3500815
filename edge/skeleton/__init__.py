"""The published method's joints, corrections and features."""
