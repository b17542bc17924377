"""The trained parts, and the folder that holds them."""
