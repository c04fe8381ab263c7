class Problem(Exception):
    """Something that the user can put right. Its text is the whole report."""
