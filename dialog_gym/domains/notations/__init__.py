"""The ways in which tables write dates, times of day, amounts of money and numbers."""
