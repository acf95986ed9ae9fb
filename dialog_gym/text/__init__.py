"""Acts as sentences, and typed text as acts."""
