"""What a message is, and what should become of it. Nothing here writes."""
