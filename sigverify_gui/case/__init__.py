"""A case: what the examiner put in, what follows from it, and the record of both."""
