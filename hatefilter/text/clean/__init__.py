"""Undo what hides words in a whole comment: markup, links and look-alike letters."""
