"""The public calls: each loads, runs, and hands the result to a view."""
