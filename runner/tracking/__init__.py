"""MLflow, through its public client. `connection.import_mlflow` loads it at its first use."""
