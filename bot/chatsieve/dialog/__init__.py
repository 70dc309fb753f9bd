"""What every command and button is handed: who asks, about what, and how to answer."""
