"""Results as text that other programs read: tables, score lists and the HTML report."""
