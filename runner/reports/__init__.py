"""Terminal text, tables, figures and the HTML report."""
