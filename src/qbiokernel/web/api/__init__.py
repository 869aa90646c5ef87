"""The endpoints. Each checks its fields, calls the library, and hands back what it gives."""
