"""Experience that costs no real dialog: simulated, stitched, and how much of it to make."""
