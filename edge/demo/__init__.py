"""What the demo brings along: a broker and a scene."""
