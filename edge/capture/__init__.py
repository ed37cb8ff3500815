"""Where pictures come from: cameras, videos and images."""
