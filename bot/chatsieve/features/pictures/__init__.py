"""Adverts in pictures. `worker` runs in a process of its own, and alone imports the extra."""
