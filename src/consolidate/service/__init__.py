"""What a person can do, shared by every front end."""
