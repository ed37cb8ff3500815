"""How each network is trained: its samples, its loss and its learning rates."""
