"""Reading and drafting the files that describe a domain."""
