"""From stored counts and labels to a verdict."""
