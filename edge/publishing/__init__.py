"""Per-second counts, and their way over MQTT."""
