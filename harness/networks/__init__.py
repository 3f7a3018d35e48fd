"""Networks as plain data, and their compiled evaluation."""
