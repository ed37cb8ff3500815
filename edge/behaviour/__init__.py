"""From a person's picture or skeleton to the name of a posture."""
