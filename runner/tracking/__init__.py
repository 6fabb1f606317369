"""MLflow, through its public client. It is imported only inside the functions that call it."""
