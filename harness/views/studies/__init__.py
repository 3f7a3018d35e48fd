"""What a study found, as sentences, tables and figures."""
