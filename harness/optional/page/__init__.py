"""`report`: one self-contained HTML page for a run or a study."""
