"""The networks in PyTorch, and their weights on disk."""
