"""What follows from a decision or a ruling. It is stored first, and sent later."""
