"""Results as text that other programs read: tables and score lists."""
