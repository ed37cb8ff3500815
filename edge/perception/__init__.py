"""The two networks: who is where, and how they sit."""
