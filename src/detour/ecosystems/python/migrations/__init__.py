"""What Django and Alembic would write, asked of them without touching a database's content."""
