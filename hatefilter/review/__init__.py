"""From scores to decisions: evaluating, calibrating and the review page."""
