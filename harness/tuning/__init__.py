"""`tune`: a search for better settings. It is optional, and nothing else imports it."""
