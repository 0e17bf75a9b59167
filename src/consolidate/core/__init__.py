"""What every feature works with: the context, results and their commit, questions, views and the journal."""
